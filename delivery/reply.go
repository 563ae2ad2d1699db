package delivery

import (
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// ReplyTo returns the Post that carries a turn's Reply, keyed by the turn.
func ReplyTo(t store.Turn) Post {
	return Post{
		Chat: t.Chat, Key: t.Key(), ReplyTo: t.Details.ReplyTo,
		Text: t.Reply, Lang: notice.Lang(t.Lang), TurnID: t.ID,
	}
}
