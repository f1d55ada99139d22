// What the chunks of the timeline and the breakdown pass to each other.

/** `sizes` has a figure for each series, from the bottom up, and `marks` names lanes. */
type Bar = { sizes: number[]; marks: string[]; inherited: boolean };
type ChartProps = {
  label: string;
  bars: Bar[];
  series: { name: string; colour: string }[];
  lanes: { name: string; label: string; colour: string }[];
  /** The bars are wide enough to point at, and scroll. */
  zoomed: boolean;
  /** Labels a height. */
  scale(size: number): string;
  /** The lines that read a bar out; the first is its name. */
  describe(index: number): string[];
  onOpen(index: number): void;
};
type PastRequest = { panel: Panel; requests: RequestRow[]; seq: number; onPick(turn: number): void };
type Listed = { name: string; notes: string[]; action: React.ReactNode; figures: Fact[] };

interface Chunks {
  "panel.lists": {
    /** `about` gives the tooltip of a value. */
    Choice: React.FC<{
      label: string;
      values: string[];
      textOf(value: string): string;
      about?(value: string): string;
      value: string;
      onPick(value: Unchecked): void;
    }>;
    /** The first cell of each row is its heading. */
    Table: React.FC<{ className?: string; label?: string; heads: string[]; rows: string[][] }>;
    /** It draws its children only while it is open. Put it in a `.shears-folds`. */
    Fold: React.FC<Children & { name: string; about?: string; figures: Fact[]; opened?: boolean }>;
    /** Its first rows, and a button for more. */
    LongList: React.FC<{ rows: Unchecked[]; describe(row: Unchecked): Listed }>;
    /** `text` names what the edit is for, in its preview. */
    OfferButton: React.FC<{ panel: Panel; offer: Offer; text?: string }>;
  };
  "panel.chart": { Chart: React.FC<ChartProps> };
  "panel.cost": { Cost: React.FC<{ panel: Panel; onPick(turn: number): void }> };
  "panel.timeline-bars": {
    Bars: React.FC<{ timeline: Timeline; onOpen(seq: number): void }>;
    figuresText(used: RequestRow | Totals): string;
    breakText(cold: CacheBreak): string;
  };
  "panel.timeline-request": { showRequest(request: PastRequest): void };
  "panel.timeline-usage": {
    Spending: React.FC<{ title: string; rows: UsageRow[] }>;
    /** The calls that a cost leaves out. */
    Gaps: React.FC<{ totals: Totals }>;
    showUsage(): void;
  };
  "panel.contents": {
    Contents: React.FC<{ panel: Panel }>;
    /** Of the next request, or of the past one whose answer is `at`. Its children are further folds. */
    Breakdown: React.FC<Children & { panel: Panel; at?: number }>;
  };
}
