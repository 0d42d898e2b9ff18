import { useMemo } from "preact/hooks";
import { usePixelRatio } from "../../../shared/hooks";
import { useTheme } from "../../../shared/theme";
import { type Palette, paletteOf } from "../drawing/palette";

/** A new one for each theme and pixel ratio, so that whatever paints with it paints again. */
export function usePalette(): Palette {
  const theme = useTheme();
  const ratio = usePixelRatio();
  return useMemo(() => {
    const style = getComputedStyle(document.documentElement);
    return paletteOf((name) => style.getPropertyValue(`--${name}`).trim());
  }, [theme, ratio]);
}
