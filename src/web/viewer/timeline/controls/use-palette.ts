import { useLayoutEffect, useMemo, useState } from "preact/hooks";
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

/** It changes when the window moves to another screen, which need not change any size. */
function usePixelRatio(): number {
  const [ratio, setRatio] = useState(devicePixelRatio);
  useLayoutEffect(() => {
    const query = matchMedia(`(resolution: ${ratio}dppx)`);
    const update = () => setRatio(devicePixelRatio);
    query.addEventListener("change", update);
    return () => query.removeEventListener("change", update);
  }, [ratio]);
  return ratio;
}
