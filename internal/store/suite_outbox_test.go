package store_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// enqueue adds parts to chat c.
func (d *database) enqueue(keys ...string) {
	for _, key := range keys {
		must.Do(d.t, d.Enqueue(d.ctx, []store.Part{{Key: key, Chat: chat("c")}}))
	}
}

// endFirst gives the first waiting part of chat c its last attempt.
func (d *database) endFirst(state store.PartState) store.Part {
	part := d.pending("c")[0]
	part.State, part.Attempts, part.Error = state, 3, "it went wrong"
	must.Do(d.t, d.RecordAttempt(d.ctx, part))
	return part
}

func TestAPartComesBackAsItWasQueued(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		part := store.Part{
			Key: "k", Chat: chat("c"), ReplyTo: "1", Lang: "zh", Text: "好", FileName: "a.png", FileMIME: "image/png",
			FileData: []byte{0, 255}, Buttons: []platforms.Button{{Label: "No", Command: "/deny 1", Danger: true}},
			State: store.PartPending,
		}
		part.Chat.Thread = "t"
		must.Do(t, d.Enqueue(d.ctx, []store.Part{part}))
		d.reopen()
		got := d.pending("c")[0]
		part.ID, part.CreatedAt = got.ID, got.CreatedAt
		equal(t, "part", got, part)
	})
}

func TestAKeyIsQueuedOnceAndASentPartStaysSent(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		d.enqueue("b", "a", "b")
		equal(t, "parts", d.pendingKeys("c"), "b a")
		sent := d.endFirst(store.PartSent)
		d.reopen()
		d.enqueue("b")
		sent.State = store.PartPending
		refused(t, "another attempt", d.RecordAttempt(d.ctx, sent), store.ErrStale)
		equal(t, "parts", d.pendingKeys("c"), "a")
	})
}

func TestAfterARestartOnlyEachChatsFirstPartMayHaveArrived(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		d.enqueue("sent", "first", "second")
		d.endFirst(store.PartSent)
		d.reopen()
		unsure := func(started store.Millis) string {
			equal(t, "chats", must.Get(d.RecoverOutbox(d.ctx, started)), []platforms.Chat{chat("c")})
			return join(d.pending("c"), func(p store.Part) string { return fmt.Sprint(p.UnsureSince == p.CreatedAt) })
		}
		equal(t, "unsure, of the parts that this process queued", unsure(1), "false false")
		equal(t, "unsure, of those from before", unsure(store.Now()+1), "true false")
	})
}

func TestOnlyFailedPartsAreResentOrDismissedAndAllOrNone(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		d.enqueue("a", "b", "waiting")
		a, b, waiting := d.endFirst(store.PartFailed), d.endFirst(store.PartFailed), d.pending("c")[0]
		refused(t, "resending a waiting part", errOf(d.Requeue(d.ctx, a.ID, waiting.ID)), store.ErrNotFound)
		refused(t, "dismissing a waiting part", errOf(d.Dismiss(d.ctx, b.ID, waiting.ID)), store.ErrNotFound)
		d.reopen()
		equal(t, "backlog", must.Get(d.Backlog(d.ctx)), store.Backlog{Pending: 1, Failed: 2})

		equal(t, "chats", must.Get(d.Requeue(d.ctx, a.ID)), []platforms.Chat{chat("c")})
		equal(t, "the queue", d.pendingKeys("c"), "waiting a")
		equal(t, "attempts", d.pending("c")[1].Attempts, 0)
		equal(t, "dismissed", must.Get(d.Dismiss(d.ctx)), 1)
		equal(t, "dismissed again", must.Get(d.Dismiss(d.ctx)), 0)
		equal(t, "unsent", join(must.Get(d.UnsentParts(d.ctx, 10)), func(p store.Part) string { return p.Key }), "a waiting")
	})
}

func TestAMarkerIsKeptUntilItIsDropped(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		kept, dropped := &store.Marker{Chat: chat("c"), MessageID: "1"}, &store.Marker{Chat: chat("c"), MessageID: "2"}
		must.Do(t, errors.Join(d.SaveMarker(d.ctx, kept), d.SaveMarker(d.ctx, dropped)))
		kept.Handle = "reaction"
		must.Do(t, d.SaveMarker(d.ctx, kept))
		for range 2 {
			must.Do(t, errors.Join(d.DropMarker(d.ctx, dropped.ID), d.StopStreaming(d.ctx, "p/m")))
		}
		d.reopen()
		equal(t, "markers", must.Get(d.Markers(d.ctx)), []store.Marker{*kept})
		equal(t, "unstreamed models", must.Get(d.UnstreamedModels(d.ctx)), []string{"p/m"})
	})
}
