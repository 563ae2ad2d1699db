package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/hermesgateway/hermes-gateway/config"
)

const (
	logName      = "hermesd.log"
	logMegabytes = 10
	logBackups   = 5
)

// newLogger writes JSON lines to rotated files in the home, and text to console
// unless the program has a logger of its own. Close the file last.
func (a *app) newLogger(cfg *config.Config, console io.Writer) (log *slog.Logger, file io.Closer) {
	rotated := &lumberjack.Logger{Filename: filepath.Join(cfg.Home.Logs(), logName), MaxSize: logMegabytes, MaxBackups: logBackups}
	opts := &slog.HandlerOptions{Level: cfg.LogLevel}
	var shown slog.Handler = slog.NewTextHandler(console, opts)
	if a.gateway.Log != nil {
		shown = a.gateway.Log.Handler()
	} else if isServiceLog(cfg.Home, console) {
		shown = slog.DiscardHandler // Nothing rotates that file.
	}
	return slog.New(redactor{slog.NewMultiHandler(shown, slog.NewJSONHandler(rotated, opts)), cfg}), rotated
}

// isServiceLog reports whether w is the file to which a service sends its standard error.
func isServiceLog(home config.Home, w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	opened, _ := file.Stat()
	named, _ := os.Stat(filepath.Join(home.Logs(), "stderr.log"))
	return os.SameFile(opened, named)
}

// A redactor masks a record before any handler quotes it, which would change a secret past recognition.
type redactor struct {
	slog.Handler
	cfg *config.Config
}

func (r redactor) Handle(ctx context.Context, record slog.Record) error {
	masked := slog.NewRecord(record.Time, record.Level, r.cfg.RedactWithPIN(record.Message), record.PC)
	masked.AddAttrs(r.mask(slices.Collect(record.Attrs))...)
	return r.Handler.Handle(ctx, masked)
}

func (r redactor) WithAttrs(attrs []slog.Attr) slog.Handler {
	return redactor{r.Handler.WithAttrs(r.mask(attrs)), r.cfg}
}

func (r redactor) WithGroup(name string) slog.Handler {
	return redactor{r.Handler.WithGroup(name), r.cfg}
}

func (r redactor) mask(attrs []slog.Attr) []slog.Attr {
	attrs = slices.Clone(attrs)
	for i, attr := range attrs {
		value := attr.Value.Resolve()
		if raw, ok := value.Any().([]byte); ok {
			value = slog.StringValue(string(raw))
		}
		if kind := value.Kind(); kind == slog.KindGroup {
			value = slog.GroupValue(r.mask(value.Group())...)
		} else if kind == slog.KindString || kind == slog.KindAny {
			value = slog.StringValue(r.cfg.RedactWithPIN(fmt.Sprintf("%+v", value.Any())))
		}
		attrs[i].Value = value
	}
	return attrs
}
