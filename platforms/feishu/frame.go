package feishu

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// The SDK has this message as ws.Frame, but that package links the whole of
// Feishu's API and a second protobuf runtime. A test holds the two together.
type frame struct {
	seq, logID, service, method uint64
	headers                     []header
	payload                     []byte
	// other holds the remaining fields as they came, for the ack to echo.
	other []byte
}

type header struct{ key, value string }

const (
	methodControl = 0
	methodData    = 1

	fieldHeader  = 5
	fieldPayload = 8
)

func (f *frame) header(key string) string {
	for _, h := range f.headers {
		if h.key == key {
			return h.value
		}
	}
	return ""
}

// numbers returns fields 1 to 4.
func (f *frame) numbers() [4]*uint64 { return [4]*uint64{&f.seq, &f.logID, &f.service, &f.method} }

func (f *frame) marshal() []byte {
	b := make([]byte, 0, 256)
	for i, n := range f.numbers() {
		b = protowire.AppendVarint(protowire.AppendTag(b, protowire.Number(i+1), protowire.VarintType), *n)
	}
	for _, h := range f.headers {
		b = appendField(b, fieldHeader, appendField(appendField(nil, 1, []byte(h.key)), 2, []byte(h.value)))
	}
	return append(appendField(b, fieldPayload, f.payload), f.other...)
}

func appendField(b []byte, num protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, num, protowire.BytesType), value)
}

func parseFrame(b []byte) (*frame, error) {
	f := &frame{}
	err := eachField(b, func(num protowire.Number, typ protowire.Type, value, whole []byte) error {
		switch {
		case num <= 4 && typ == protowire.VarintType:
			*f.numbers()[num-1], _ = protowire.ConsumeVarint(value)
		case num == fieldHeader && typ == protowire.BytesType:
			h, err := parseHeader(value)
			f.headers = append(f.headers, h)
			return err
		case num == fieldPayload && typ == protowire.BytesType:
			f.payload = value
		default:
			f.other = append(f.other, whole...)
		}
		return nil
	})
	return f, err
}

func parseHeader(b []byte) (h header, err error) {
	err = eachField(b, func(num protowire.Number, _ protowire.Type, value, _ []byte) error {
		switch num {
		case 1:
			h.key = string(value)
		case 2:
			h.value = string(value)
		}
		return nil
	})
	return h, err
}

func eachField(b []byte, visit func(num protowire.Number, typ protowire.Type, value, whole []byte) error) error {
	for len(b) > 0 {
		num, typ, size := protowire.ConsumeField(b)
		if size < 0 {
			return protowire.ParseError(size)
		}
		_, _, tagSize := protowire.ConsumeTag(b)
		value := b[tagSize:size]
		if typ == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if err := visit(num, typ, value, b[:size]); err != nil {
			return err
		}
		b = b[size:]
	}
	return nil
}

const (
	maxEvent = 4 << 20 // also for all unfinished events together
	maxParts = 256
	partLife = 30 * time.Second
)

// A joiner puts together the events that come in several frames.
type joiner map[string]*partial

type partial struct {
	parts [][]byte
	have  int
	size  int
	since time.Time
}

// join returns the whole event once f completes it.
func (j joiner) join(f *frame) (payload []byte, whole bool, err error) {
	sum, _ := strconv.Atoi(f.header("sum"))
	if sum <= 1 {
		return f.payload, true, nil
	}
	seq, err := strconv.Atoi(f.header("seq"))
	if err != nil || sum > maxParts || seq < 0 || seq >= sum {
		return nil, false, fmt.Errorf("part %q of %d is out of range", f.header("seq"), sum)
	}
	maps.DeleteFunc(j, func(_ string, p *partial) bool { return time.Since(p.since) > partLife })
	id := f.header("message_id")
	p := j[id]
	if p == nil || len(p.parts) != sum {
		p = &partial{parts: make([][]byte, sum), since: time.Now()}
		j[id] = p
	}
	if p.parts[seq] == nil {
		p.parts[seq] = append([]byte{}, f.payload...)
		p.have++
		p.size += len(f.payload)
	}
	if p.have == sum {
		delete(j, id)
		return bytes.Join(p.parts, nil), true, nil
	}
	held := 0
	for _, p := range j {
		held += p.size
	}
	if held > maxEvent || len(j) > maxParts {
		clear(j)
		return nil, false, errors.New("too many unfinished events")
	}
	return nil, false, nil
}
