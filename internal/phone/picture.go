package phone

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
