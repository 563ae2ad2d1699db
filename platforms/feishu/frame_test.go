package feishu

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/larksuite/oapi-sdk-go/v3/ws"
)

var sdkFrame = ws.Frame{
	SeqID: 1 << 60, LogID: 2, Service: 33, Method: 1, Headers: []ws.Header{{Key: "type", Value: "event"}, {Key: "sum", Value: "2"}, {Key: "seq", Value: "1"}},
	PayloadEncoding: "json", PayloadType: "t", Payload: []byte("{}"), LogIDNew: "log",
}

func TestFrameIsEchoedAsTheSDKWouldEchoIt(t *testing.T) {
	wire, _ := sdkFrame.Marshal()
	f, err := parseFrame(wire)
	if err != nil || f.header("type") != "event" || f.method != methodData || f.service != 33 || string(f.payload) != "{}" {
		t.Fatalf("read %+v, %v", f, err)
	}
	var echo ws.Frame
	if err := echo.Unmarshal(f.marshal()); err != nil || !reflect.DeepEqual(echo, sdkFrame) {
		t.Errorf("the SDK read %+v, %v", echo, err)
	}
}

func TestPartsJoinInAnyOrder(t *testing.T) {
	j := joiner{}
	part := func(id, seq, payload string) (string, bool, error) {
		b, whole, err := j.join(&frame{headers: []header{{"message_id", id}, {"sum", "3"}, {"seq", seq}}, payload: []byte(payload)})
		return string(b), whole, err
	}
	for _, p := range [][3]string{{"a", "2", "z"}, {"b", "1", "?"}, {"a", "0", "x"}, {"a", "0", "x"}} {
		if _, whole, err := part(p[0], p[1], p[2]); whole || err != nil {
			t.Fatalf("%q: whole %v, %v", p, whole, err)
		}
	}
	if got, whole, _ := part("a", "1", "y"); !whole || got != "xyz" || len(j) != 1 {
		t.Errorf("joined %q, with %d unfinished", got, len(j))
	}
	if _, _, err := part("a", "3", ""); err == nil {
		t.Error("took a part out of range")
	}
}

func FuzzParseFrame(f *testing.F) {
	wire, _ := sdkFrame.Marshal()
	f.Add(wire)
	f.Fuzz(func(t *testing.T, wire []byte) {
		first, err := parseFrame(wire)
		if err != nil {
			return
		}
		_, _, _ = joiner{}.join(first)
		if again, err := parseFrame(first.marshal()); err != nil || !bytes.Equal(again.marshal(), first.marshal()) {
			t.Errorf("%+v came back as %+v, %v", first, again, err)
		}
	})
}
