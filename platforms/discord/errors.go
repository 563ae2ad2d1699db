package discord

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	portal   = "https://discord.com/developers/applications"
	fixToken = "Open " + portal + ", choose the app, press Bot > Reset Token, " +
		"and put the new token in DISCORD_BOT_TOKEN or channels.discord.token"
	fixIntent = "Open " + portal + ", choose the app, turn on Bot > Privileged Gateway Intents > Message Content Intent, save, " +
		"and start hermesd again"
)

var (
	errMalformedToken = errors.New("the Discord bot token is empty or has characters that no token has")
	errRejectedToken  = errors.New("the bot token was rejected by Discord")
	errNoIntent       = errors.New("the Discord bot lacks the Message Content intent")
	errNotAnID        = errors.New("a Discord id is a string of digits, as /whoami shows it")
)

// An apiError is an answer of 400 or more.
type apiError struct {
	status     int
	code       int // Discord's own; 0 from a proxy in front of it
	message    string
	retryAfter time.Duration
}

func (e *apiError) Error() string {
	text := fmt.Sprintf("HTTP %d: %s", e.status, e.message)
	if e.code != 0 {
		text += fmt.Sprintf(" (Discord code %d)", e.code)
	}
	switch e.code {
	case discordgo.ErrCodeMissingAccess, discordgo.ErrCodeMissingPermissions:
		text += "; in that channel the bot needs View Channel, Send Messages, Send Messages in Threads, " +
			"Attach Files and Read Message History"
	case discordgo.ErrCodeCannotSendMessagesToThisUser, codeNoSharedServer:
		text += "; the user must share a server with the bot and allow direct messages from it"
	}
	return text
}

const (
	codeNoSharedServer   = 50278
	codeReplyNeedsAccess = 160002
)

// An unsentError is a failure before any of the request left this machine.
type unsentError struct {
	error
	retryAfter time.Duration
}

func (e *unsentError) Unwrap() error { return e.error }

// permanent reports whether asking again would get the same refusal.
func permanent(err error) bool {
	e, ok := errors.AsType[*apiError](err)
	switch {
	case !ok:
		return errors.Is(err, errNotAnID)
	case e.status >= http.StatusInternalServerError, e.status == http.StatusTooManyRequests:
		return false
	}
	return e.code != 0 || e.status == http.StatusUnauthorized || e.status == http.StatusRequestEntityTooLarge
}

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*apiError](err)
	return ok && e.code == code
}

// sorted names the operation and, where the call provably had no effect, the
// remedy. A 5xx or a lost answer stays a plain error: it may have been carried out.
func sorted(op string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s: %w", op, err)
	if permanent(err) {
		return &platforms.SendError{Remedy: platforms.GiveUp, Err: err}
	}
	if e, ok := errors.AsType[*unsentError](err); ok {
		return &platforms.SendError{Remedy: platforms.Retry, After: e.retryAfter, Err: err}
	}
	if e, ok := errors.AsType[*apiError](err); ok && e.status < http.StatusInternalServerError {
		return &platforms.SendError{Remedy: platforms.Retry, After: e.retryAfter, Err: err}
	}
	return err
}

// fatal returns the *FatalError that err amounts to, or else err.
func fatal(err error) error {
	if e, ok := errors.AsType[*apiError](err); ok && e.status == http.StatusUnauthorized {
		return &platforms.FatalError{Err: errRejectedToken, Fix: fixToken}
	}
	closed, ok := errors.AsType[*websocket.CloseError](err)
	if !ok {
		return err
	}
	switch closed.Code {
	case 4004:
		return &platforms.FatalError{Err: errRejectedToken, Fix: fixToken}
	case 4014:
		return &platforms.FatalError{Err: errNoIntent, Fix: fixIntent}
	case 4010, 4011:
		return &platforms.FatalError{Err: err, Fix: "This bot is in too many servers for one connection; " +
			"make a bot for hermesd alone at " + portal}
	case 4012, 4013:
		return &platforms.FatalError{Err: err, Fix: "Discord no longer accepts this version of its protocol; update hermesd"}
	}
	return err
}
