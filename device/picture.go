package device

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"

	"golang.org/x/image/draw"
)

const (
	defaultWidth = 720 // small print is still legible
	minWidth     = 120
	maxWidth     = 2000
	jpegQuality  = 75
)

// A picture is a scaled JPEG.
type picture struct {
	jpeg  []byte
	size  image.Point
	scale float64 // its pixels for each of the phone's
}

// newPicture shrinks src to at most width, and rings each mark, given in src's pixels.
func newPicture(src image.Image, width int, marks ...image.Point) (*picture, error) {
	full := src.Bounds().Size()
	if full.X <= 0 || full.Y <= 0 {
		return nil, fmt.Errorf("scale picture: it is %d by %d pixels", full.X, full.Y)
	}
	width = min(max(width, minWidth), maxWidth, full.X)
	dst := image.NewRGBA(image.Rect(0, 0, width, max(full.Y*width/full.X, 1)))
	draw.ApproxBiLinear.Scale(dst, dst.Bounds(), src, src.Bounds(), draw.Src, nil)
	for _, m := range marks {
		ring(dst, m.Mul(width).Div(full.X), width/18)
	}
	var buf bytes.Buffer
	if err := jpeg.Encode(&buf, dst, &jpeg.Options{Quality: jpegQuality}); err != nil {
		return nil, fmt.Errorf("encode picture: %w", err)
	}
	return &picture{jpeg: buf.Bytes(), size: dst.Bounds().Size(), scale: float64(width) / float64(full.X)}, nil
}

// ring draws a red circle and dot, edged in white to show on any background.
func ring(dst *image.RGBA, at image.Point, radius int) {
	red := color.RGBA{R: 255, A: 255}
	for y := -radius; y <= radius; y++ {
		for x := -radius; x <= radius; x++ {
			switch d := 100 * (x*x + y*y) / max(radius*radius, 1); {
			case d <= 3 || d >= 55 && d <= 85:
				dst.Set(at.X+x, at.Y+y, red)
			case d >= 45 && d <= 100:
				dst.Set(at.X+x, at.Y+y, color.White)
			}
		}
	}
}

// alikeAround reports whether two screenshots show much the same around p. It
// allows for a blinking cursor or a shimmer, not for another button.
func alikeAround(a, b image.Image, p image.Point) bool {
	const tolerance = 0x2000 // of 0xffff, in brightness
	if a.Bounds() != b.Bounds() {
		return false
	}
	around := image.Rectangle{Min: p, Max: p}.Inset(-a.Bounds().Dx() / 10).Intersect(a.Bounds())
	brightness := func(img image.Image, x, y int) int {
		r, g, b, _ := img.At(x, y).RGBA()
		return int(r+2*g+b) / 4
	}
	differing := 0
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			if d := brightness(a, x, y) - brightness(b, x, y); d > tolerance || d < -tolerance {
				differing++
			}
		}
	}
	return differing*50 <= around.Dx()*around.Dy()
}
