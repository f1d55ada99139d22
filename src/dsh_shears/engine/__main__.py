from dsh_shears.engine.server import main

main()
