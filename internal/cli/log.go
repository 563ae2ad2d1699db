package cli

import (
	"fmt"
	"io"
	"log/slog"
	"path/filepath"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/hermesgateway/hermes-gateway/config"
)

const (
	logName      = "hermesd.log"
	logMegabytes = 10
	logBackups   = 5
)

// newLogger writes text to console, and JSON lines to rotated files in the home. Close the file last.
func newLogger(cfg *config.Config, console io.Writer) (log *slog.Logger, file io.Closer) {
	rotated := &lumberjack.Logger{Filename: filepath.Join(cfg.Home.Logs(), logName), MaxSize: logMegabytes, MaxBackups: logBackups}
	opts := &slog.HandlerOptions{Level: cfg.LogLevel, ReplaceAttr: redactor(cfg)}
	return slog.New(slog.NewMultiHandler(slog.NewTextHandler(console, opts), slog.NewJSONHandler(rotated, opts))), rotated
}

// redactor masks values, the message among them, before a handler quotes them:
// quoting would change a secret past recognition.
func redactor(cfg *config.Config) func([]string, slog.Attr) slog.Attr {
	return func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
			return attr
		}
		text := attr.Value.String()
		if raw, ok := attr.Value.Any().([]byte); ok {
			text = string(raw)
		} else if attr.Value.Kind() == slog.KindAny {
			text = fmt.Sprintf("%+v", attr.Value.Any())
		}
		return slog.String(attr.Key, cfg.RedactWithPIN(text))
	}
}
