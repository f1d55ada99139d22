"""`doctor`'s findings inside the host: on the settings page, and as a slash command."""

import re

from playwright.sync_api import expect
from support.hosts import chat


def test_the_settings_page_and_the_chat_name_a_fault_and_its_fix(host, open_page):
    """On a host of its own: once a plugin's file has changed, the next save of a setting restarts the plugin."""
    page = open_page(host, lang="zh")
    page.get_by_role("button", name="插件").click()
    page.locator('[data-plugin-package="dsh-shears"]').get_by_role("button", name=re.compile("^查看")).click()
    page.get_by_role("button", name=re.compile("^配置")).click()
    findings = page.get_by_role("region", name="安装检查")
    files = findings.get_by_role("listitem").filter(has_text="插件文件")
    expect(files).to_contain_text("正常", timeout=60_000)

    (host.profile / "node_modules" / "dsh-shears" / "host" / "flags.js").write_text("// damaged")
    findings.get_by_role("button", name="重新检查").click()
    expect(files).to_contain_text(re.compile("异常.*shears install --profile web"), timeout=60_000)

    english = host.command(chat(host, "Is all well?"), "/shears doctor")["text"].splitlines()
    assert re.fullmatch(r"\[Failed\] Plugin files: .*`shears install --profile web`.*", english[0])
    assert host.command(chat(host, "一切都正常吗？"), "/shears doctor")["text"].startswith("[异常] 插件文件：")
