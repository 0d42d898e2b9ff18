import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Size } from "../../shared/geometry";
import { usePixelRatio } from "../../shared/hooks";
import { useTheme } from "../../shared/theme";
import { type Palette, readPalette } from "./palette";

interface Props {
  size: Size;
  /** The context is cleared, and its units are CSS pixels. */
  paint: (context: CanvasRenderingContext2D, palette: Palette) => void;
  /** The canvas is painted again when one of these changes. */
  inputs: unknown[];
}

export function Canvas({ size, paint, inputs }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const palette = useMemo(readPalette, [useTheme()]);
  const ratio = usePixelRatio();
  const [width, height] = [Math.round(size.width * ratio), Math.round(size.height * ratio)];
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context || width === 0 || height === 0) return;
    context.clearRect(0, 0, width, height);
    context.save();
    context.scale(ratio, ratio);
    paint(context, palette);
    context.restore();
  }, [width, height, palette, ...inputs]);
  return <canvas ref={canvas} width={width} height={height} />;
}
