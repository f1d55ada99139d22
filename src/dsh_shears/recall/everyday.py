"""Words that any talk or scene may have, so that sharing one with an old passage is no sign of depending on it."""

import re

from dsh_shears.recall.query import IGNORED, narrow
from dsh_shears.text.terms import STOP_WORDS, chinese_among, terms

_ENGLISH = """
able above across afraid afternoon against ago agree ahead air almost alone along always amazing angry another answer
anyone anything anyway appear appreciate arm around arrive ask away awesome bad beautiful become begin behind believe
below beside best better between big bit body break breath bring busy call calm came care careful carry catch certain
chair chance change chat check clear close cold come congrats cool corner couple course cover crazy dark day decide deep
definitely detail different door down easy eat else end enjoy enough especially evening ever every everyone everything
exactly excited explain eye face fact fall far fast feel feet felt few find fine finger finish floor follow forward found
front full fun gave gentle give glad glance gone gonna grab ground haha half hand happen happy hard head hear heard heart
help hey high hold hope hot hour huge idea important inside instead interesting keep kind knew last late lately later
laugh lean least leave left less life light listen little long lot loud love low matter mean meet middle mind minute
moment month morning move myself near never next night nod nothing notice open outside own part pass past pause people
person pick place point possible pull push put quick quiet quite rather reach read ready real reason recent reply rest
room run sat saw second seem seen set shake short shoulder show shrug side sigh silent simple sit sleep slow small smile
soft someone something sometimes soon sorry sound speak stand stare start stay step stop straight stuff sudden super table
take talk tell thought three through time tired today together told tomorrow tonight took top total touch tough toward
true turn two under understand until upon voice wait walk wall wanna warm watch water week went whisper whole window wish
without wonder word work world worry write wrong year yesterday yourself
"""
_CHINESE = """
安静 按照 白天 办法 帮忙 帮助 抱歉 背后 本来 比较 毕竟 必须 鼻子 表情 表示 别人 脖子 部分 差不多 长长 沉默 程度 出发 出现 窗户
窗外 从来 从前 打算 打量 打招呼 大概 大家 大声 担心 当然 到底 到处 等待 地方 地面 地板 的确 点头 东西 动静 动作 对方 对面 而且
耳朵 发生 发现 发抖 反应 反正 方向 方式 方面 房间 放心 非常 分钟 附近 感到 感觉 感谢 感受 赶紧 赶快 刚才 高兴 告诉 胳膊 根本 跟着
工作 故事 故意 关系 观察 果然 害怕 好像 好奇 合适 黑暗 忽然 呼吸 互相 回答 回头 或者 或许 几乎 继续 假装 坚持 肩膀 检查 简单 建议
渐渐 角落 脚步 接着 结果 结束 解释 今天 今晚 紧张 尽量 经常 竟然 究竟 居然 决定 觉得 开始 开心 开口 看见 可能 可是 肯定 空气 口袋
快乐 况且 困难 冷静 离开 厉害 立刻 力气 连忙 脸色 了解 另外 路上 路过 马上 慢慢 眉头 每天 门口 面前 描写 明白 明天 明显 名字 默默
目光 难道 难过 脑袋 内容 能够 努力 偶尔 旁边 朋友 碰到 平时 其实 其他 奇怪 起身 悄悄 轻轻 轻松 清楚 情况 确定 确认 确实 然后 认为
认真 忍不住 仍然 容易 如果 如何 嗓子 上午 稍微 身边 身后 身体 身子 伸手 生活 生气 声音 时候 时间 世界 事情 试着 收拾 手指 首先 舒服
睡觉 顺便 顺手 说话 似乎 四周 虽然 随便 随后 所以 所有 太阳 抬头 叹气 特别 天空 天气 听说 同时 同意 偷偷 头发 突然 外面 完全 晚上
晚安 微笑 为了 位置 问题 希望 喜欢 下午 先生 现在 相信 想法 小声 小心 谢谢 心里 心情 兴趣 休息 需要 选择 询问 眼睛 眼神 眼前 样子
也许 夜里 一定 一起 一直 一样 一切 一般 衣服 已经 以后 以为 椅子 意思 因为 应该 影响 永远 犹豫 有趣 于是 语气 原地 原来 愿意 早上
怎样 真正 正好 正在 知道 直接 只是 至少 中午 终于 重要 重新 周围 主要 注意 转身 准备 桌子 仔细 自己 总是 嘴角 最好 最后 最近 昨天
"""
# Grammar, direction and gesture. These characters stand next to any word, and seldom inside a name.
_LOOSE = """
把被比边并才朝出从次但当到得地点对多而二该敢个给跟更过好何后会或几既叫进就据看可快来里两么每面拿哪那能您怕旁起前去却让人三啥上
少谁什时使事说太听同外往为问下先想向像些要一已以用又与再咱早怎这着真正之只中住自总走最坐做作
吃喝站躺靠蹲爬跑追退转抬低伸举放拉推抓握摸拍敲捡递接扔掏擦抱扶按指挥摇皱闭睁盯望瞪笑叹喊闻等找带穿脱开关回
"""
_ENDING = re.compile(r"(?<=...)(?:ing|ed|ly|e?s|e|y|ie[sd])$")
_STEMS = {_ENDING.sub("", word) for word in STOP_WORDS.union(_ENGLISH.split())}
_EVERYDAY = re.compile(f"{chinese_among(IGNORED.union(STOP_WORDS, _CHINESE.split()))}|[{''.join(_LOOSE.split())}]")


def subjects(text: str) -> set[str]:
    """Its other words. In Chinese, those are the pairs of characters between everyday words."""
    return {word for word in terms(_EVERYDAY.sub(" ", narrow(text))) - IGNORED if _ENDING.sub("", word) not in _STEMS}
