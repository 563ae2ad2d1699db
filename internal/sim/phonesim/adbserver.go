package phonesim

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
)

// ServeADB starts an adb server to which the phones, if any, are attached.
// ADB_SERVER_SOCKET for it is "tcp:" + Addr.
func ServeADB(phones ...*Phone) (*Server, error) {
	return serve(func(ctx context.Context, conn net.Conn) {
		attached := slices.DeleteFunc(slices.Clone(phones), func(p *Phone) bool { return p.linkState() == Unplugged })
		p := answerHost(conn, attached)
		if p == nil {
			return
		}
		s, ok := parseService(readRequest(conn))
		if !ok {
			reply(conn, "FAIL", "closed")
			return
		}
		fmt.Fprint(conn, "OKAY")
		p.run(ctx, s, conn)
	})
}

// answerHost serves one host request, and returns the phone if it chose one.
func answerHost(conn net.Conn, attached []*Phone) *Phone {
	request := readRequest(conn)
	serial, bySerial := strings.CutPrefix(request, "host:transport:")
	switch {
	case request == "host:version":
		reply(conn, "OKAY", "0029")
	case request == "host:devices" || request == "host:devices-l":
		var list strings.Builder
		for i, p := range attached {
			if request == "host:devices" {
				fmt.Fprintf(&list, "%s\t%s\n", p.Serial(), p.linkState())
			} else {
				fmt.Fprintf(&list, "%-22s %s product:sim model:Sim_Phone device:sim transport_id:%d\n", p.Serial(), p.linkState(), i+1)
			}
		}
		reply(conn, "OKAY", list.String())
	case strings.HasPrefix(request, "host:connect:"):
		reply(conn, "OKAY", "failed to connect to '"+strings.TrimPrefix(request, "host:connect:")+"': Connection refused")
	case bySerial || request == "host:transport-any":
		p, refusal := choose(attached, either(bySerial, serial, ""))
		if p == nil {
			reply(conn, "FAIL", refusal)
			return nil
		}
		fmt.Fprint(conn, "OKAY")
		return p
	default:
		reply(conn, "FAIL", "unknown host service")
	}
	return nil
}

func choose(attached []*Phone, serial string) (_ *Phone, refusal string) {
	attached = slices.DeleteFunc(attached, func(p *Phone) bool { return serial != "" && p.Serial() != serial })
	switch {
	case len(attached) == 0 && serial != "":
		return nil, "device '" + serial + "' not found"
	case len(attached) == 0:
		return nil, "no devices/emulators found"
	case len(attached) > 1:
		return nil, "more than one device/emulator"
	case attached[0].linkState() == Unauthorized:
		return nil, "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set"
	case attached[0].linkState() != Online:
		return nil, "device offline"
	}
	return attached[0], ""
}

// readRequest returns "" for one that is malformed or cut short.
func readRequest(r io.Reader) string {
	var head [4]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return ""
	}
	size, err := strconv.ParseUint(string(head[:]), 16, 16)
	if err != nil {
		return ""
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return ""
	}
	return string(body)
}

func reply(w io.Writer, status, body string) { fmt.Fprintf(w, "%s%04x%s", status, len(body), body) }
