package termux

import (
	"bytes"
	"image"

	"github.com/bep/imagemeta"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/hermesgateway/hermes-gateway/internal/picture"
)

// decodeUpright turns a photo as its EXIF says. Many cameras save the picture
// as the sensor lies, and only note which way is up.
func decodeUpright(data []byte) (image.Image, error) {
	img, err := picture.Decode(data)
	if err != nil {
		return nil, err
	}
	size := img.Bounds().Size()
	w, h, sideways := float64(size.X), float64(size.Y), image.Pt(size.Y, size.X)
	var turn f64.Aff3
	switch orientation(data) {
	case 3: // upside down
		turn = f64.Aff3{-1, 0, w, 0, -1, h}
	case 6: // its top is at the left
		turn, size = f64.Aff3{0, -1, h, 1, 0, 0}, sideways
	case 8: // its top is at the right
		turn, size = f64.Aff3{0, 1, 0, -1, 0, w}, sideways
	default:
		return img, nil
	}
	upright := image.NewRGBA(image.Rectangle{Max: size})
	draw.NearestNeighbor.Transform(upright, turn, img, img.Bounds(), draw.Src, nil)
	return upright, nil
}

// orientation is 0 for a photo whose EXIF is missing or damaged.
func orientation(data []byte) (value uint16) {
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: imagemeta.JPEG, Sources: imagemeta.EXIF,
		HandleTag: func(tag imagemeta.TagInfo) error {
			if tag.Tag == "Orientation" {
				value, _ = tag.Value.(uint16)
			}
			return nil
		},
	})
	return value
}
