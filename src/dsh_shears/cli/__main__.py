from dsh_shears.cli.main import main

main()
