package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"strings"
	"testing"
)

func TestAPictureIsMeasuredBeforeItIsDecoded(t *testing.T) {
	for _, c := range []struct {
		img  image.Image
		side uint32
		want string
	}{
		{image.NewRGBA(image.Rect(0, 0, 4, 4)), 4, "<nil>"},
		{image.NewRGBA(image.Rect(0, 0, 4, 4)), 5, "damaged"},
		{image.NewRGBA(image.Rect(0, 0, 4, 4)), 30_000, "too large"},
		{image.NewRGBA64(image.Rect(0, 0, 4, 4)), 7000, "too large"}, // At four bytes a pixel it would fit.
	} {
		var file bytes.Buffer
		if err := png.Encode(&file, c.img); err != nil {
			t.Fatal(err)
		}
		data := file.Bytes()
		binary.BigEndian.PutUint32(data[16:], c.side)
		binary.BigEndian.PutUint32(data[20:], c.side)
		binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
		if _, err := Decode(data); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("a %T that claims a side of %d gave %v, want %s", c.img, c.side, err, c.want)
		}
	}
}
