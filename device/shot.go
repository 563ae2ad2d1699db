package device

import (
	"fmt"
	"image"

	"github.com/hermesgateway/hermes-gateway/internal/picture"
)

const (
	defaultWidth = 720 // small print is still legible
	minWidth     = 120
	maxWidth     = 2000
)

// A shot is a screenshot or a photo, as a model is shown it.
type shot struct {
	jpeg  []byte
	size  image.Point
	scale float64 // its pixels for each of the phone's
}

// newShot shrinks src to at most width, and rings each mark, given in src's pixels.
func newShot(src image.Image, width int, marks ...image.Point) (*shot, error) {
	full := src.Bounds().Size()
	if full.X <= 0 || full.Y <= 0 {
		return nil, fmt.Errorf("scale picture: it is %d by %d pixels", full.X, full.Y)
	}
	width = min(max(width, minWidth), maxWidth, full.X)
	size := image.Pt(width, max(full.Y*width/full.X, 1))
	jpeg, err := picture.JPEG(src, size, marks...)
	return &shot{jpeg: jpeg, size: size, scale: float64(width) / float64(full.X)}, err
}
