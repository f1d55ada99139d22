"""Two role-plays as people write them: an opening card, then answers that each end in a status block."""

from typing import NamedTuple

from support.talk import Talk


class Story(NamedTuple):
    card: str
    prompt: str
    scene: str
    status: str

    def turn(self, number):
        """Its prompt and its answer."""
        return self.prompt.format(n=number), f"{self.scene}\n\n{self.status}".format(n=number, left=500 - number)

    def talk(self, turns=40):
        history = Talk().user(self.card).answer(self.turn(1)[1])
        for prompt, answer in map(self.turn, range(2, turns + 1)):
            history.user(prompt).answer(answer)
        return history


CHINESE = Story(
    card="""【角色】沈青梧，二十六岁，听雨楼的掌柜。左手有旧伤，怕猫。
【性格】嘴硬心软，算账从不出错。
【世界】大胤朝末年，漕运断绝，江湖各派都在找一本账册。

## 示例对话
玩家：来壶酒。
沈青梧：（头也不抬）先把上回的钱结了。

每次回复不超过三百字，结尾附上状态栏。""",
    prompt="（推开第{n}扇门）掌柜的，这里面是什么？",
    scene="（她把灯举高了些）雨还没有停，檐下的水一滴一滴落进缸里。\n“第{n}间是库房，三年没人进来过了。”她说。\n"
    "角落里堆着{n}只木箱，封条已经发黄。你听见楼上有人走动，脚步很轻。她看了你一眼，没有再说话。",
    status="【状态栏】\n地点：第{n}间库房\n银两：{left}两\n随身：短刀、火折子",
)
ENGLISH = Story(
    card="""Name: Mira Voss, 31, pilot of the freighter Heron.
Personality: dry, loyal, afraid of deep water.
Setting: the outer belt, ten years after the blockade.

## Example
Me: Are we lost?
Mira: *taps the gauge* Only legally.

Keep your answers short, and end each with the ship's figures.""",
    prompt="*I open hatch {n}* What is in here, Mira?",
    scene='*She lifts the lamp.* The hull ticks as it cools.\n"Bay {n} has been sealed for three years," she says.\n'
    "There are {n} crates in the corner, their labels long faded. Somebody is walking on the deck above. She waits.",
    status="**Location:** bay {n} | **Fuel:** {left} | **Cargo:** ore, medicine",
)
STORIES = {"zh": CHINESE, "en": ENGLISH}
