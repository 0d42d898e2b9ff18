// A canvas needs ten frames to draw tens of thousands of rectangles. A row of slices is the same at
// every height, so it is written as one line of pixels, and that line is stretched.

interface Stretch {
  first: number;
  lines: number;
  top: number;
  height: number;
}

export class PixelLines {
  private readonly canvas = document.createElement("canvas");
  private image = new ImageData(1, 1);
  private pixels = new Uint32Array(1);
  private stretches: Stretch[] = [];
  private used = 0;

  /** There is room for `lines` lines until the next `flush`. */
  begin(width: number, lines: number): void {
    if (this.image.width === width && this.image.height >= lines) return;
    this.image = new ImageData(width, Math.max(1, lines));
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.canvas.width = width;
    this.canvas.height = this.image.height;
  }

  /** Returns cleared lines, which will be stretched to fill the canvas from `top` over `height`. */
  take(top: number, height: number, lines = 1): Uint32Array {
    const { width } = this.image;
    const first = this.used;
    this.used += lines;
    this.stretches.push({ first, lines, top, height });
    return this.pixels.subarray(first * width, this.used * width).fill(0);
  }

  flush(context: CanvasRenderingContext2D): void {
    const { width } = this.image;
    if (this.used > 0)
      this.canvas.getContext("2d")?.putImageData(this.image, 0, 0, 0, 0, width, this.used);
    context.imageSmoothingEnabled = false;
    for (const { first, lines, top, height } of this.stretches)
      context.drawImage(this.canvas, 0, first, width, lines, 0, top, width, height);
    this.stretches = [];
    this.used = 0;
  }
}
