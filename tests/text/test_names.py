import pytest

from dsh_shears.text.names import names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call getUser in src/api/users.py, then MAX_RETRIES.", ["getUser", "src/api/users.py", "MAX_RETRIES"]),
        ("修改src/a.py和docs/b.md里的load_config函数", ["src/a.py", "docs/b.md", "load_config"]),
        ("见docs/设计文档.md的说明", ["docs/设计文档.md"]),
        (r"打开G:\app客户端\main.js看看", [r"G:\app客户端\main.js"]),
        (r"C:\Users\me\a.txt ../../lib/x ~/.config/app", [r"C:\Users\me\a.txt", "../../lib/x", "~/.config/app"]),
        ("set .env, pass --dry-run to os.path.join.", [".env", "--dry-run", "os.path.join"]),
        (r"看D:\新建文件夹\日志\a.txt和/etc/app/x.conf", [r"D:\新建文件夹\日志\a.txt", "/etc/app/x.conf"]),
        ("HTTPServer HTTPServer", ["HTTPServer"]),
        ("Plain words, e.g. and/or well-known, 1.2.3, 12/03/2024, read/write/edit...then more", []),
        ("aB" * 500, []),
    ],
)
def test_names_are_paths_and_identifiers(text, expected):
    assert names(text) == expected
