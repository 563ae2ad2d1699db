package picture

import "image"

// IsBlank reports whether a screenshot is black between the system's bars,
// which is what a dark screen or a protected window gives.
func IsBlank(img image.Image) bool {
	const step = 3 // finer than any legible letter
	b := img.Bounds()
	for y := b.Min.Y + b.Dy()/10; y < b.Max.Y-b.Dy()/10; y += step {
		for x := b.Min.X + b.Dx()/10; x < b.Max.X-b.Dx()/10; x += step {
			if red, green, blue, _ := img.At(x, y).RGBA(); red|green|blue != 0 {
				return false
			}
		}
	}
	return true
}

// AlikeAround reports whether two screenshots show much the same around p. It
// allows for a blinking cursor or a shimmer, not for another button.
func AlikeAround(a, b image.Image, p image.Point) bool {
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
