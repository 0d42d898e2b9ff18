// Plots each kernel's FLOP rate against its FLOPs per byte, below the roof that limits both.

import { useRef } from "preact/hooks";
import { formatNumber, formatRound } from "../../../shared/format";
import { clamp, positions } from "../../../shared/numbers";
import { useSize } from "../../../shared/use-size";
import type { Advice, KernelRate, Rates } from "../../api/advice";
import type { Session } from "../../shell/session";
import { ADVICE } from "../../strings/advice";
import { showKernels } from "./evidence";

const HEIGHT = 230;
const MARGIN = { left: 46, right: 12, top: 16, bottom: 34 };
const MOST_POINTS = 200;
/** A kernel with less than this share of the longest one's time would only stretch the axes. */
const LEAST_SHARE = 0.005;

interface Point {
  kernel: KernelRate;
  intensity: number;
  tflops: number;
}

interface LogScale {
  /** The powers of ten from one end to the other. */
  ticks: number[];
  min: number;
  max: number;
  pixelOf: (value: number) => number;
}

function logScale(values: number[], from: number, to: number): LogScale {
  const first = Math.floor(Math.log10(Math.min(...values) / 1.2));
  const last = Math.ceil(Math.log10(Math.max(...values) * 1.01));
  const shareOf = (value: number) => clamp((Math.log10(value) - first) / (last - first), 0, 1);
  return {
    ticks: positions(last - first + 1).map((place) => 10 ** (first + place)),
    min: 10 ** first,
    max: 10 ** last,
    pixelOf: (value) => from + shareOf(value) * (to - from),
  };
}

function pointsOf(kernels: KernelRate[]): Point[] {
  const points = kernels.flatMap((kernel) => {
    const { flops, bytes, tflops } = kernel;
    return flops && bytes && tflops ? [{ kernel, intensity: flops / bytes, tflops }] : [];
  });
  const leastNs = LEAST_SHARE * (points[0]?.kernel.time_ns ?? 0);
  return points.filter(({ kernel }) => kernel.time_ns >= leastNs).slice(0, MOST_POINTS);
}

/** Returns the FLOPs per byte from which memory no longer limits a kernel. */
const ridgeOf = ({ tflops, gb_per_s }: Rates) =>
  tflops && gb_per_s ? (1000 * tflops) / gb_per_s : null;

function roofPath(rates: Rates, x: LogScale, y: LogScale): string {
  const { tflops } = rates;
  if (!tflops) return "";
  const ridge = ridgeOf(rates) ?? x.min;
  const start = Math.max(x.min, (ridge * y.min) / tflops);
  const corners = [start, ridge, x.max];
  return corners
    .map((at) => `${x.pixelOf(at)},${y.pixelOf(tflops * Math.min(at / ridge, 1))}`)
    .join(" ");
}

export function Roofline({ session, advice }: { session: Session; advice: Advice }) {
  const room = useRef<HTMLDivElement>(null);
  const { width } = useSize(room);
  const points = pointsOf(advice.kernels);
  return (
    <section class="panel roofline" aria-label={ADVICE.roofline}>
      <h2 title={ADVICE.rooflineHint}>{ADVICE.roofline}</h2>
      <div ref={room}>
        {points.length === 0 ? (
          <p class="muted">{ADVICE.noRoofline}</p>
        ) : (
          <Plot session={session} advice={advice} points={points} width={width} />
        )}
      </div>
    </section>
  );
}

function Plot(props: { session: Session; advice: Advice; points: Point[]; width: number }) {
  const { session, advice, points, width } = props;
  const roofs = [
    { rates: advice.peak, name: ADVICE.peakRoof, kind: "peak" },
    { rates: advice.reached, name: ADVICE.reachedRoof, kind: "reached" },
  ].filter(({ rates }) => rates.tflops);
  const intensities = [
    ...points.map((point) => point.intensity),
    ...roofs.flatMap(({ rates }) => ridgeOf(rates) ?? []),
  ];
  const x = logScale(intensities, MARGIN.left, Math.max(width - MARGIN.right, MARGIN.left));
  const rates = [
    ...points.map((point) => point.tflops),
    ...roofs.flatMap(({ rates }) => rates.tflops ?? []),
  ];
  const y = logScale(rates, HEIGHT - MARGIN.bottom, MARGIN.top);
  const longestNs = Math.max(...points.map(({ kernel }) => kernel.time_ns), 1);
  return (
    <>
      <svg width={width} height={HEIGHT} role="img" aria-label={ADVICE.rooflineHint}>
        <Axes x={x} y={y} />
        {roofs.map((roof) => (
          <polyline
            key={roof.kind}
            class="roof"
            data-roof={roof.kind}
            points={roofPath(roof.rates, x, y)}
          />
        ))}
        {points.map(({ kernel, intensity, tflops }, place) => (
          // biome-ignore lint/a11y/noStaticElementInteractions: The table below has the same links for the keyboard.
          <circle
            key={`${place} ${kernel.label}`}
            cx={x.pixelOf(intensity)}
            cy={y.pixelOf(tflops)}
            r={Math.max(11 * Math.sqrt(kernel.time_ns / longestNs), 2.5)}
            onClick={() => showKernels(session, advice, kernel)}
          >
            <title>
              {ADVICE.point(kernel.label, formatNumber(tflops), kernel.time_ns, kernel.limit)}
            </title>
          </circle>
        ))}
      </svg>
      <p class="inline-legend">
        {roofs.map(({ kind, name }) => (
          <span key={kind} class="roof-key" data-roof={kind}>
            {name}
          </span>
        ))}
      </p>
    </>
  );
}

function Axes({ x, y }: { x: LogScale; y: LogScale }) {
  const [left, right] = [x.pixelOf(x.min), x.pixelOf(x.max)];
  const [bottom, top] = [y.pixelOf(y.min), y.pixelOf(y.max)];
  return (
    <g class="axes">
      {x.ticks.map((tick) => (
        <g key={tick}>
          <line x1={x.pixelOf(tick)} x2={x.pixelOf(tick)} y1={top} y2={bottom} />
          <text x={x.pixelOf(tick)} y={bottom + 14} text-anchor={tick === x.max ? "end" : "middle"}>
            {formatRound(tick)}
          </text>
        </g>
      ))}
      {y.ticks.map((tick) => (
        <g key={tick}>
          <line x1={left} x2={right} y1={y.pixelOf(tick)} y2={y.pixelOf(tick)} />
          <text x={left - 6} y={y.pixelOf(tick) + 4} text-anchor="end">
            {formatRound(tick)}
          </text>
        </g>
      ))}
      <text x={(left + right) / 2} y={HEIGHT - 4} text-anchor="middle">
        {ADVICE.intensity}
      </text>
      <text x={left} y={top - 6}>
        {ADVICE.tflops}
      </text>
    </g>
  );
}
