package phonesim

import (
	"context"
	"encoding/binary"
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
		var entries []entry
		for i, p := range phones {
			entries = append(entries, read(p, func() []entry { return p.entries(i) })...)
		}
		p := answerHost(conn, entries)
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

// An entry is one line of `adb devices`: a connection, of which a phone may have several.
type entry struct {
	phone  *Phone
	serial string
	state  Link
	id     int
}

// entries lists the connections of the server's nth phone.
func (p *Phone) entries(nth int) (entries []entry) {
	if p.link == Unplugged {
		return nil
	}
	add := func(serial string, state Link) {
		entries = append(entries, entry{p, serial, state, 1000*p.connection + 10*nth + len(entries) + 1})
	}
	for _, address := range p.addresses {
		add(address, p.link)
	}
	if len(entries) > 0 {
		return entries
	}
	if p.profile.ListedTwice {
		add("192.0.2.7:37215", Offline)
		add("adb-"+p.serial+"-vWgJpq (2)._adb-tls-connect._tcp", p.link)
	}
	add(p.serial, p.link)
	return entries
}

// answerHost serves one host request, and returns the phone if it chose one.
func answerHost(conn net.Conn, entries []entry) *Phone {
	switch request := readRequest(conn); {
	case request == "host:version":
		reply(conn, "OKAY", "0029")
	case request == "host:devices" || request == "host:devices-l":
		var list strings.Builder
		for _, e := range entries {
			if request == "host:devices" {
				fmt.Fprintf(&list, "%s\t%s\n", e.serial, e.state)
			} else {
				fmt.Fprintf(&list, "%-22s %s product:sim model:Sim_Phone device:sim transport_id:%d\n", e.serial, e.state, e.id)
			}
		}
		reply(conn, "OKAY", list.String())
	case strings.HasPrefix(request, "host:connect:"):
		reply(conn, "OKAY", "failed to connect to '"+strings.TrimPrefix(request, "host:connect:")+"': Connection refused")
	case strings.HasPrefix(request, "host:transport"), strings.HasPrefix(request, "host:tport:serial:"):
		e, refusal := choose(entries, request)
		if refusal != "" {
			reply(conn, "FAIL", refusal)
			return nil
		}
		fmt.Fprint(conn, "OKAY")
		if strings.HasPrefix(request, "host:tport:") {
			_ = binary.Write(conn, binary.LittleEndian, uint64(e.id)) // the caller may have gone
		}
		e.phone.update(func() { e.phone.usedAddress = e.serial })
		return e.phone
	default:
		reply(conn, "FAIL", "unknown host service")
	}
	return nil
}

// choose counts entries in any state, as adb does.
func choose(entries []entry, request string) (_ entry, refusal string) {
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		return !slices.Contains([]string{
			"host:transport-any", "host:transport:" + e.serial, "host:tport:serial:" + e.serial,
			"host:transport-id:" + strconv.Itoa(e.id),
		}, request)
	})
	id, byID := strings.CutPrefix(request, "host:transport-id:")
	serial := strings.TrimPrefix(strings.TrimPrefix(request, "host:transport:"), "host:tport:serial:")
	switch {
	case len(entries) == 0 && request == "host:transport-any":
		return entry{}, "no devices/emulators found"
	case len(entries) == 0 && byID:
		return entry{}, "no device with transport id '" + id + "'"
	case len(entries) == 0:
		return entry{}, "device '" + serial + "' not found"
	case len(entries) > 1:
		return entry{}, "more than one device/emulator"
	case entries[0].state == Unauthorized:
		return entry{}, "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set"
	case entries[0].state != Online:
		return entry{}, "device offline"
	}
	return entries[0], ""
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
