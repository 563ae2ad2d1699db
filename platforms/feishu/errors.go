package feishu

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

// Feishu's error codes.
const (
	codeBadAppID       = 10003
	codeBadSecret      = 10014
	codeWrongSecret    = 10015
	codeNotInChat      = 230002
	codeBotOff         = 230006
	codeRecalled       = 230011
	codeUnavailable    = 230013
	codeForbidden      = 230018
	codeThreadGone     = 230019
	codeChatTooFast    = 230020
	codeFiltered       = 230022
	codeNoPermission   = 230027
	codeSensitive      = 230028
	codeMuted          = 230035
	codeStillSending   = 230049
	codeNoThreads      = 230071
	codeDeleted        = 230110
	codeReactNoMessage = 231003
	codeNoReaction     = 231011
	codeTooFast        = 99991400
	codeQuotaSpent     = 99991403
	codeBadTenantToken = 99991663
	codeBadAppToken    = 99991664
	codeBadToken       = 99991671
	codeNoScope        = 99991672
	codeNoSuchMessage  = 99992354
	codeBusy           = 1
	codeInternal       = 1000040343
	codeBadCredentials = 1000040345
	codeTooManySockets = 1000040350
	codeWrongDomain    = 1000040351
)

// An apiError is an answer other than success. Its code is zero if the answer
// was not Feishu's own, but a proxy's.
type apiError struct {
	status, code int
	msg          string
	reset        time.Duration // of a rate limit
}

func (e *apiError) Error() string {
	if e.code == 0 {
		return fmt.Sprintf("HTTP %d %s", e.status, http.StatusText(e.status))
	}
	return fmt.Sprintf("%s (Feishu code %d)", e.msg, e.code)
}

func codeOf(err error) int {
	if e, ok := errors.AsType[*apiError](err); ok {
		return e.code
	}
	return 0
}

func hasCode(err error, codes ...int) bool { return slices.Contains(codes, codeOf(err)) }

func tokenRejected(err error) bool {
	return hasCode(err, codeBadTenantToken, codeBadAppToken, codeBadToken)
}

func messageGone(err error) bool {
	return hasCode(err, codeRecalled, codeDeleted, codeNoSuchMessage, codeReactNoMessage)
}

const credentialsFix = "Copy the App ID and App Secret from Credentials & Basic Info in the developer console into FEISHU_APP_ID " +
	"and FEISHU_APP_SECRET (channels.feishu.appId and appSecret); for a Lark app also set FEISHU_DOMAIN=lark"

// fixFor says what a person must do about a code, if anything.
func fixFor(code int) string {
	switch code {
	case codeBadAppID, codeBadSecret, codeWrongSecret, codeBadCredentials:
		return credentialsFix
	case codeWrongDomain:
		return "Feishu and Lark do not share apps: set FEISHU_DOMAIN (channels.feishu.domain) to lark for an app made at " +
			"open.larksuite.com, or to feishu for one made at open.feishu.cn"
	case codeTooManySockets:
		return "An app may have 50 connections: stop the other programs that use this App ID"
	case codeBotOff:
		return "Add the Bot feature to the app in the developer console, and publish a new version"
	case codeNoScope, codeNoPermission:
		return "Add the missing scope under Permissions & Scopes in the developer console, and publish a new version"
	case codeNotInChat:
		return "Add the bot to the chat"
	case codeUnavailable:
		return "Add the person to the app's availability in the developer console, and publish a new version"
	case codeQuotaSpent:
		return "The tenant's API calls for this month are used up: wait for the next month, or upgrade its plan"
	}
	return ""
}

// fatalIfKnown marks an error in connecting that only a person can mend. A
// spent quota is not one: it comes back.
func fatalIfKnown(err error) error {
	if code := codeOf(err); fixFor(code) != "" && code != codeQuotaSpent {
		return &platforms.FatalError{Err: err, Fix: fixFor(code)}
	}
	return err
}

// notSent marks a failure that came before the request left.
func notSent(err error) error { return &platforms.SendError{Remedy: platforms.Retry, Err: err} }

// fallbacks are the simpler forms that a refused request still has.
type fallbacks struct{ simplify, detach bool }

// sortError gives err its remedy, or leaves it bare if the request may have
// been carried out.
func sortError(op string, err error, can fallbacks) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s: %w", op, err)
	fix := fixFor(codeOf(err))
	if fix != "" {
		err = fmt.Errorf("%w. %s", err, fix)
	}
	if sorted, ok := errors.AsType[*platforms.SendError](err); ok {
		return &platforms.SendError{Remedy: sorted.Remedy, After: sorted.After, Err: err}
	}
	e, ok := errors.AsType[*apiError](err)
	if !ok || e.status >= http.StatusInternalServerError || e.code == codeStillSending {
		return err
	}
	sorted := &platforms.SendError{Remedy: platforms.GiveUp, Err: err}
	switch {
	case fix != "", hasCode(err, codeForbidden, codeMuted, codeFiltered):
	case e.code == codeSensitive:
		sorted.Remedy = platforms.Mask
	case e.code == 0, e.status == http.StatusTooManyRequests, tokenRejected(err), hasCode(err, codeTooFast, codeChatTooFast):
		sorted.Remedy, sorted.After = platforms.Retry, max(e.reset, time.Second)
	case messageGone(err), hasCode(err, codeThreadGone, codeNoThreads):
		if can.detach {
			sorted.Remedy = platforms.Detach
		}
	// Feishu has many codes for content that it dislikes, so any other is worth the fallbacks.
	case can.simplify:
		sorted.Remedy = platforms.Simplify
	case can.detach:
		sorted.Remedy = platforms.Detach
	}
	return sorted
}
