package feishusim

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	methodControl = 0
	methodData    = 1
	serviceID     = 7
)

// A frame is one protobuf message on the socket.
type frame struct {
	seq, log, service, method uint64
	headers                   [][2]string
	payload                   []byte
}

func (f *frame) header(key string) string {
	for _, h := range f.headers {
		if h[0] == key {
			return h[1]
		}
	}
	return ""
}

func (f *frame) marshal() []byte {
	b := make([]byte, 0, len(f.payload)+160)
	for i, v := range []uint64{f.seq, f.log, f.service, f.method} {
		b = protowire.AppendVarint(protowire.AppendTag(b, protowire.Number(i+1), protowire.VarintType), v)
	}
	for _, h := range f.headers {
		b = appendBytes(b, 5, appendBytes(appendBytes(nil, 1, []byte(h[0])), 2, []byte(h[1])))
	}
	return appendBytes(b, 8, f.payload)
}

func appendBytes(b []byte, num protowire.Number, v []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, num, protowire.BytesType), v)
}

var errBadFrame = errors.New("malformed frame")

func parseFrame(b []byte) (*frame, error) {
	numbers, blobs, ok := fields(b)
	if !ok {
		return nil, errBadFrame
	}
	for required := protowire.Number(1); required <= 4; required++ {
		if _, ok := numbers[required]; !ok {
			return nil, errBadFrame
		}
	}
	f := &frame{seq: numbers[1], log: numbers[2], service: numbers[3], method: numbers[4]}
	for _, raw := range blobs[5] {
		_, h, ok := fields(raw)
		if !ok || len(h[1]) != 1 || len(h[2]) != 1 {
			return nil, errBadFrame
		}
		f.headers = append(f.headers, [2]string{string(h[1][0]), string(h[2][0])})
	}
	if len(blobs[8]) > 0 {
		f.payload = blobs[8][0]
	}
	return f, nil
}

func fields(b []byte) (numbers map[protowire.Number]uint64, blobs map[protowire.Number][][]byte, ok bool) {
	numbers, blobs = map[protowire.Number]uint64{}, map[protowire.Number][][]byte{}
	for len(b) > 0 {
		num, typ, size := protowire.ConsumeField(b)
		if size < 0 {
			return nil, nil, false
		}
		_, _, tag := protowire.ConsumeTag(b)
		if typ == protowire.VarintType {
			numbers[num], _ = protowire.ConsumeVarint(b[tag:])
		}
		if typ == protowire.BytesType {
			v, _ := protowire.ConsumeBytes(b[tag:])
			blobs[num] = append(blobs[num], v)
		}
		b = b[size:]
	}
	return numbers, blobs, true
}
