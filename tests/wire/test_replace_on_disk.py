"""A replacement never costs a file its text. The model here writes back what it reads, and the disk is the judge."""

import re
import sys
from contextlib import ExitStack, contextmanager

import pytest
from faults.rig import reload_plugin
from support.secrets import KEY, OTHER_KEY, PEM, leaks, read_by_model
from support.wire import NO_UPLOAD, Chat
from wire.hosts import with_settings

from dsh_shears.demo.loopback import Call, Gate, Reply

ENV = f"API_KEY={KEY}\nPORT=80\n"
posix = pytest.mark.skipif(sys.platform == "win32", reason="the commands are for bash")


class Workbench(Chat):
    """A session with a folder of its own."""

    def __init__(self, host, model, preset="standard"):
        super().__init__(host, model, host.create_session("A test", preset=preset))
        self.command("/permission danger-full-access")
        self.folder = host.workspace / self.id
        self.folder.mkdir()

    def file(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())
        return self.folder / name

    def calls(self, *calls):
        """One step. Returns what the model reads of each result."""
        self.model.queue(Reply(calls=calls))
        return ["".join(part["text"] for part in result["content"]) for result in self.ask().results]

    def call(self, tool, path=None, **arguments):
        return self.calls(Call(tool, ({"file_path": str(path)} if path else {}) | arguments))[0]

    def shown(self, path):
        return "".join(f"{line}\n" for line in re.findall(r"(?m)^\d+: (.*)$", self.call("read", path)))

    def shell(self, command):
        return self.call("bash", command=command, description="Run it", workdir=str(self.folder))


@pytest.fixture
def chat(shared_host, model):
    return Workbench(shared_host, model)


@pytest.fixture
def env(chat, model):
    """A file that the model has read, and whose key is then replaced. No later request may hold that."""
    path = chat.file("app.env", ENV)
    chat.shown(path)
    assert "app.env" in chat.post("replace", old=KEY, new="[KEY]")["warnings"]["in-files"]
    first = len(model.requests)
    yield path
    assert not leaks([read_by_model(request) for request in model.requests[first:]])


def test_write_and_edit_change_the_rest_and_keep_the_key(chat, env):
    chat.call("write", env, content=chat.shown(env).replace("80", "81"))
    assert env.read_text() == ENV.replace("80", "81")
    chat.call("edit", env, old_string="API_KEY=[KEY]\nPORT=81", new_string="PORT=82\nTOKEN=[KEY]")
    assert env.read_text() == f"PORT=82\nTOKEN={KEY}\n"
    chat.call("edit", env, old_string="8", new_string="9", replace_all=True)
    assert env.read_text() == f"PORT=92\nTOKEN={KEY}\n"

    edits = [("TOKEN=[KEY]", "A=[KEY]"), ("A=[KEY]", "B=[KEY]"), ("92", "93")]
    chat.calls(*(Call("edit", {"file_path": str(env), "old_string": a, "new_string": b}) for a, b in edits))
    assert env.read_text() == f"PORT=93\nB={KEY}\n"


def test_a_change_that_would_lose_the_key_is_refused_and_another_file_never_gets_it(chat, env):
    for result in (
        chat.call("write", env, content="API_KEY=your-key-here\nPORT=81\n"),
        chat.call("edit", env, old_string="[KEY]", new_string="process.env.KEY"),
    ):
        assert "Keep “[KEY]” where it is" in result
    chat.call("write", chat.folder / "README.md", content="API_KEY=[KEY]")
    assert (env.read_text(), (chat.folder / "README.md").read_text()) == (ENV, "API_KEY=[KEY]")


def test_a_pem_key_two_keys_with_one_stand_in_and_windows_line_ends_all_survive(chat):
    text = f"A={KEY}\nB={OTHER_KEY}\n{PEM}\nPORT=80\n"
    path = chat.file("keys.txt", text.replace("\n", "\r\n"))
    chat.shown(path)
    for old, new in (KEY, "***"), (OTHER_KEY, "***"), (PEM, "[PEM]"):
        chat.post("replace", old=old, new=new)
    assert chat.shown(path) == "A=***\nB=***\n[PEM]\nPORT=80\n" and not leaks(read_by_model(chat.last), PEM)
    chat.call("edit", path, old_string="[PEM]\nPORT=80", new_string="[PEM]\nPORT=81")
    assert path.read_bytes().decode() == text.replace("80\n", "81\n").replace("\n", "\r\n")
    assert "could not be told apart" in chat.call("write", path, content="C = ***\nD = ***\n[PEM]\n")
    chat.call("write", path, content=chat.shown(path).replace("=81", "=80"))
    assert path.read_text() == text


def test_a_blank_stand_in_and_a_chain_of_names_are_put_back(chat):
    path = chat.file("story.md", f"Alice hit Bob.\nKEY={KEY}\n")
    for old, new in ("Bob", "Carl"), ("Alice", "Bob"), (KEY, ""):
        chat.post("replace", old=old, new=new)
    chat.call("write", path, content=chat.shown(path) + "The end.\n")
    assert path.read_text() == f"Alice hit Bob.\nKEY={KEY}\nThe end.\n"
    assert "hidden from you" in chat.call("write", path, content="Bob hit Carl.\n") and KEY in path.read_text()


def test_a_new_file_reads_back_with_the_names_that_were_written(chat):
    for old, new in ("Bob", "Carl"), ("Alice", "Bob"):
        chat.post("replace", old=old, new=new)
    chat.call("write", chat.folder / "new.md", content="Bob fled.\n")
    assert chat.shown(chat.folder / "new.md") == "Bob fled.\n"


def test_a_file_or_folder_whose_name_was_replaced_is_still_the_one_that_is_used(chat):
    path, home = chat.file("zhangsan/users.md", "one by zhangsan\n"), chat.folder / "user"
    chat.post("replace", old="zhangsan", new="user")
    assert chat.shown(home / "users.md") == "one by user\n"
    chat.call("write", home / "src" / "new.md", content="two")
    assert [each.name for each in chat.folder.iterdir()] == ["zhangsan"] and (path.parent / "src" / "new.md").exists()
    searches = ("grep", "by user"), ("glob", "**/user/*.md")
    found = chat.calls(*(Call(tool, {"pattern": pattern, "path": str(chat.folder)}) for tool, pattern in searches))
    assert all("users.md" in each for each in found)
    assert "Error" not in chat.call("present", files=[{"path": str(home / "users.md"), "description": "By user"}])
    assert sys.platform == "win32" or "one by user" in chat.shell(f"cd {home} && cat users.md")


@contextmanager
def while_the_model_writes(chat):
    path, gate = chat.file("app.env", ENV), Gate()
    chat.post("replace", old=KEY, new="[KEY]")
    content = chat.shown(path).replace("80", "81")
    chat.model.queue(Reply(calls=[Call("write", {"file_path": str(path), "content": content})], gate=gate))
    chat.host.send(chat.id, "Change the port")
    gate.wait()
    yield
    gate.release()
    chat.host.wait(chat.id)
    assert path.read_text() == ENV.replace("80", "81")


def test_a_replacement_that_is_undone_meanwhile_is_still_put_back(chat):
    with while_the_model_writes(chat):
        chat.post("undo")


def test_so_it_is_if_no_receipt_is_logged_between_the_request_and_the_undo(make_host, model):
    with while_the_model_writes(chat := Workbench(make_host(patches=[NO_UPLOAD]), model)):
        chat.post("undo")


def test_so_it_is_if_editing_is_switched_off_meanwhile(chat):
    with ExitStack() as until_the_end, while_the_model_writes(chat):
        until_the_end.enter_context(with_settings(chat.host, enabled=False))


def test_so_it_is_if_the_plugin_is_reloaded_meanwhile(chat):
    with while_the_model_writes(chat):
        reload_plugin(chat.host)


def test_after_an_undo_the_model_must_read_again_what_it_wrote_with_the_stand_in(chat):
    path = chat.file("app.env", ENV)
    chat.post("replace", old=KEY, new="[KEY]")
    content = chat.shown(path).replace("80", "81")
    chat.call("write", path, content=content)
    chat.post("undo")
    chat.ask()
    assert "read it again" in chat.call("write", path, content=content) and KEY in path.read_text()
    assert sys.platform == "win32" or "read it again" in chat.shell("echo 'API_KEY=[KEY]' > app.env")
    assert KEY in chat.shown(path)
    chat.call("write", path, content=content)  # now it is meant
    assert path.read_text() == content


@posix
def test_no_stand_in_is_saved_over_a_file_in_another_encoding(chat, env):
    (path := chat.folder / "gbk.env").write_bytes(saved := f"# 密钥\n{ENV}".encode("gbk"))
    assert "not UTF-8" in chat.shell("echo 'API_KEY=[KEY]' > gbk.env") and path.read_bytes() == saved


@posix
def test_a_command_that_would_save_the_stand_in_is_refused_and_others_run(chat, env):
    chat.call("write", chat.folder / "new.env", content="API_KEY=[KEY]\nPORT=81\n")
    chat.call("write", chat.folder / "fix.sh", content="echo 'API_KEY=[KEY]' > app.env\n")
    chat.call("write", chat.folder / "out" / "app.env", content="API_KEY=[KEY]\n")
    for command in (
        "{ echo A=1; echo 'API_KEY=[KEY]'; } > app.env",
        "mv new.env app.env 2>/dev/null  # swap it in",
        "cp new.env app.env -f 2>&1",
        "cp out/app.env .",
        "install -m 600 new.env app.env",
        "tee app.env < new.env",
        "python3 -c \"import os; os.replace('new.env', 'app.env')\"",
        "cat > app.env <<'EOF'\nAPI_KEY=[KEY]\nPORT=81\nEOF",
        "echo 'API_KEY=[KEY]' | tee ./app.env",
        r"sed -i.bak 's/API_KEY=.*/API_KEY=\[KEY\]/' *.env",
        f"cd .. && cd {chat.id} && printf 'API_KEY=[KEY]' >$PWD/app.env",
        "mv new.env app.env",
        "cat new.env > app.env",
        "cp new.env next.env && mv next.env app.env",
        "sh fix.sh",
    ):
        assert "Nothing was run" in chat.shell(command), command
    assert "would lose that text" in chat.shell("rm -f app.env") and env.read_text() == ENV
    assert "PORT=80" in chat.shell("grep -v '[KEY]x' app.env 2>&1 | head; diff new.env app.env")
    chat.shell("sed 's/=80/=81/' app.env > next.env && mv next.env app.env")
    chat.shell("cat app.env new.env > all.txt")
    assert env.read_text() == ENV.replace("80", "81") and (chat.folder / "all.txt").exists()


@posix
@pytest.mark.parametrize(
    ("stand_in", "commands"),
    [
        ("test", ["python3 -m unittest app.py", "cp app.py copy.py"]),
        ("***", ["python3 app.py && echo '*** done ***'"]),
        ("[KEY]", [r"sed -n '/\[KEY\]/p' app.py", "grep -n '[KEY]' app.py | sort", "python3 main.py"]),
    ],
)
def test_a_command_that_only_looks_like_that_runs(chat, stand_in, commands):
    chat.file("app.py", f"token = '{KEY}'\n")
    chat.file("main.py", "# Put your [KEY] in app.py\nprint(len(open('app.py').read()))\n")
    chat.post("replace", old=KEY, new=stand_in)
    assert not [command for command in commands if "Nothing was" in chat.shell(command)]


def test_a_program_keeps_the_key_through_the_tools_and_may_not_go_round_them(shared_host, model):
    chat = Workbench(shared_host, model, "ptc")
    path = chat.file("app.env", ENV)
    chat.post("replace", old=KEY, new="[KEY]")

    def run(code):
        read = f"const file_path = {str(path)!r}; const {{lines}} = await tools.read({{file_path}});"
        return chat.call("run_code", code=read + code, description="Change it")

    run(r"const note = 'import or open'; await tools.write({file_path, content: 'API_KEY=[KEY]\nPORT=81\n'});")
    assert path.read_text() == ENV.replace("80", "81")
    run(r"await tools.write({file_path, content: lines.map((l) => l.text + '\n').join('').replace('81', '82')});")
    assert path.read_text() == ENV.replace("80", "82")
    assert "Nothing was run" in run("(await import('node:fs')).writeFileSync(file_path, 'API_KEY=[KEY]');")
    assert path.read_text() == ENV.replace("80", "82")
