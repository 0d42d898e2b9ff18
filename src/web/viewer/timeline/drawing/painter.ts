import { viewsOfExpandedRanks } from "../state/arrows";
import { ROW_HEIGHT } from "../state/rows";
import { stripsInView } from "../state/strips";
import type { Timeline } from "../state/timeline";
import { type Frame, prepare, topOfPane, withinPane } from "./frame";
import { paintFlows } from "./paint-flows";
import { paintGrid, paintMarksOfPane, paintRules } from "./paint-marks";
import { paintStrips } from "./paint-strips";
import type { Palette } from "./palette";
import { PixelLines } from "./pixel-lines";

/** Rows this far above and below the screen are requested too, so they are ready for scrolling. */
const SCROLL_MARGIN = 8 * ROW_HEIGHT;
/** Redraws have this name in the browser's performance timeline. */
const MEASURE = "redraw";
const MAX_MEASURES = 1000;

/** Redraws the canvas in the frame after any change, and asks for the pictures that it lacks. */
export class Painter {
  private readonly lines = new PixelLines();
  private readonly subscriptions: (() => void)[];
  private request = 0;
  private measures = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly canvas: HTMLCanvasElement,
    private readonly palette: Palette,
  ) {
    const parts = [timeline, timeline.pictures, timeline.flows];
    this.subscriptions = parts.map((part) => part.subscribe(() => this.schedule()));
    this.schedule();
  }

  stop(): void {
    cancelAnimationFrame(this.request);
    for (const unsubscribe of this.subscriptions) unsubscribe();
  }

  private schedule(): void {
    this.canvas.ariaBusy = "true";
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      this.askForPictures();
      this.timed(() => this.paint());
      this.canvas.ariaBusy = String(this.timeline.isLoading);
    });
  }

  private askForPictures(): void {
    const { timeline } = this;
    const { panes, range, search, flows } = timeline;
    const strips = Object.values(panes).flatMap((p) => stripsInView(timeline, p, SCROLL_MARGIN));
    timeline.pictures.want({ strips, view: range.span, width: range.width, search });
    flows.want({ views: viewsOfExpandedRanks(timeline), width: range.width });
  }

  private paint(): void {
    const { timeline, palette } = this;
    const { main } = timeline.panes;
    const height = topOfPane(timeline, main) + main.height;
    const surface = prepare(this.canvas, timeline.range.width, height);
    if (!surface) return;
    const frame: Frame = { timeline, palette, ...surface };
    paintGrid(frame);
    for (const pane of Object.values(timeline.panes))
      withinPane(frame, pane, () => {
        paintStrips(frame, pane, this.lines);
        paintMarksOfPane(frame, pane);
      });
    paintRules(frame);
    paintFlows(frame);
  }

  private timed(work: () => void): void {
    if (this.measures++ % MAX_MEASURES === 0) performance.clearMeasures(MEASURE);
    const start = performance.now();
    work();
    performance.measure(MEASURE, { start });
  }
}
