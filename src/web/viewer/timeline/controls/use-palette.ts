import { useMemo } from "preact/hooks";
import { usePixelRatio } from "../../../shared/hooks";
import { useTheme } from "../../../shared/theme";
import { type Palette, paletteOf } from "../drawing/palette";

/** Returns a new palette for each theme and pixel ratio, which makes its users paint again. */
export function usePalette(): Palette {
  const theme = useTheme();
  const ratio = usePixelRatio();
  return useMemo(() => {
    const style = getComputedStyle(document.documentElement);
    return paletteOf((name) => style.getPropertyValue(`--${name}`).trim());
  }, [theme, ratio]);
}
