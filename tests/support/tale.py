"""A short role-play whose early turns are summarized with none of their detail, for tests of reminders."""

from dsh_shears.demo.loopback import REMINDER

HIDDEN = "灯塔第三级台阶"
ASKS_KEY = "我回到岛上，去取阿青藏起来的那把铜钥匙。"
ASKS_DEBT = "我去码头找老周，把欠他的船钱还上。"
TALE = [
    ("我们开始吧。天亮了，海上起雾。", "雾很浓，远处传来汽笛声。"),
    ("我让阿青把铜钥匙藏起来。", f"阿青把铜钥匙藏在{HIDDEN}下面，又撒了一层沙。"),
    ("我沿着沙滩往北走。", "潮水退去，礁石露了出来，几只螃蟹横着爬过。"),
    ("我在林子里生火做饭。", "松枝噼啪作响，锅里的鱼汤渐渐变白。"),
    ("我请老周摆渡过河。", "老周收起竹篙：“船钱先欠着，一共十七文，下回到码头再还。”"),
    ("我爬上山顶看日落。", "云被烧成了橘红色，山风吹得人睁不开眼。"),
    ("我在客栈住下。", "掌柜点起油灯，楼上的木板吱呀作响。"),
    ("我吹灯睡觉。", "一夜无梦。"),
]
WEATHER = "风停了一会儿，又从南边吹过来。"


def folded_tale(chat):
    """Turns 1 to 7 of 8 are summarized."""
    for prompt, answer in TALE:
        chat.turn(prompt, f"{answer}\n\n{WEATHER * 12}", steps=0)
    summarize(chat, range(1, 8))
    return chat


def summarize(chat, turns, rows=()):
    chat.model.queue("旅人走了很远。")
    made = chat.preview(dict.fromkeys([*rows, *(f"t{turn}" for turn in turns)], "summarize"))
    return chat.post("preview/apply", previewId=made["preview"]["id"])


def reminders(request):
    blocks = (block for message in request.messages for block in message["content"])
    return [block["text"] for block in blocks if block.get("text", "").startswith(REMINDER)]
