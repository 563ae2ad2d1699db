package termux

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

func TestAPhotoIsTurnedAsItsEXIFSays(t *testing.T) {
	marked := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(marked, image.Rect(0, 0, 16, 16), image.White, image.Point{}, draw.Src)
	var file bytes.Buffer
	must.Do(t, jpeg.Encode(&file, marked, nil))
	for orientation, want := range map[byte]struct{ size, mark image.Point }{
		1: {image.Pt(64, 32), image.Pt(8, 8)}, 3: {image.Pt(64, 32), image.Pt(56, 24)},
		6: {image.Pt(32, 64), image.Pt(24, 8)}, 8: {image.Pt(32, 64), image.Pt(8, 56)},
	} {
		// An APP1 segment whose one directory has one entry.
		exif := []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01")
		exif = append(exif, 0, orientation, 0, 0, 0, 0, 0, 0)
		img, err := decodeUpright(slices.Insert(slices.Clone(file.Bytes()), 2, exif...))
		must.Do(t, err)
		if red, _, _, _ := img.At(want.mark.X, want.mark.Y).RGBA(); img.Bounds().Size() != want.size || red < 0xf000 {
			t.Errorf("orientation %d: the size is %v, and the mark is not at %v", orientation, img.Bounds().Size(), want.mark)
		}
	}
}
