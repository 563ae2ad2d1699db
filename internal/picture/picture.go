// Package picture decodes, shrinks and compares pictures, within one memory budget.
package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	_ "image/png" // for Decode
	"sync"

	"golang.org/x/image/draw"
)

const (
	// budget is the most that the pixels of a picture may take, in bytes. A small file can claim any size.
	budget      = 256 << 20
	jpegQuality = 75
)

// decoding lets one picture at a time draw on the budget.
var decoding sync.Mutex

// Decode reads a PNG or a JPEG, once its header shows that it fits the budget.
func Decode(data []byte) (image.Image, error) {
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the picture is not a PNG or a JPEG: %w", err)
	}
	pixelBytes := int64(4)
	if header.ColorModel == color.RGBA64Model || header.ColorModel == color.NRGBA64Model {
		pixelBytes = 8
	}
	if int64(header.Width)*int64(header.Height) > budget/pixelBytes {
		return nil, fmt.Errorf("%dx%d pixels is too large", header.Width, header.Height)
	}
	decoding.Lock()
	defer decoding.Unlock()
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the picture is damaged: %w", err)
	}
	return img, nil
}

// JPEG scales src to size, on white, and rings each mark, given in src's pixels.
func JPEG(src image.Image, size image.Point, marks ...image.Point) ([]byte, error) {
	dst := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(dst, dst.Rect, image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(dst, dst.Rect, src, src.Bounds(), draw.Over, nil)
	for _, m := range marks {
		ring(dst, m.Mul(size.X).Div(src.Bounds().Dx()), size.X/18)
	}
	var out bytes.Buffer
	if err := jpeg.Encode(&out, dst, &jpeg.Options{Quality: jpegQuality}); err != nil {
		return nil, fmt.Errorf("encode picture: %w", err)
	}
	return out.Bytes(), nil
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
