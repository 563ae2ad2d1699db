package adb

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

const (
	logbookFile = "/data/local/tmp/hermesd.claims"
	// The logbook is cut to logbookKept entries once it has logbookMost.
	logbookKept, logbookMost = 200, 600
)

func appendEntry(text string) string {
	return `read up idle < /proc/uptime && echo "$up "` + quote(text) + " >> " + logbookFile
}

// AppendLogbookAfter implements phone.Logbook. The script waits for its input
// to end, which it does when the connection closes for whatever reason.
func (d *Driver) AppendLogbookAfter(ctx, life context.Context, text string) error {
	script := "trap '' HUP; echo; read never; " + appendEntry(text)
	_, err := d.startOpenEnded(ctx, life, "raw", script, func(s *shellRun) error {
		_, err := s.Read(make([]byte, 1))
		return err
	})
	return wrap("leave an entry for the logbook", err)
}

// AppendLogbook implements phone.Logbook. The kernel puts appends to one file
// in an order, which is all that those who share it need in order to agree.
func (d *Driver) AppendLogbook(ctx context.Context, text string) ([]phone.LogbookEntry, error) {
	const op = "write in the logbook"
	out, err := d.read(ctx, op, appendEntry(text)+" && cat "+logbookFile)
	if err != nil {
		return nil, err
	}
	var entries []phone.LogbookEntry
	for line := range strings.Lines(out) {
		seconds, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if at, err := time.ParseDuration(seconds + "s"); err == nil {
			entries = append(entries, phone.LogbookEntry{At: at, Text: text})
		}
	}
	if len(entries) == 0 {
		return nil, phone.Unsupported(logbookFile + " cannot be written")
	}
	if len(entries) >= logbookMost {
		// If this fails, the next entry tries again.
		_, _ = d.read(ctx, op, fmt.Sprintf(`kept=$(tail -n %d < %[2]s) && echo "$kept" > %[2]s`, logbookKept, logbookFile))
	}
	return entries, nil
}
