package access

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const (
	pairingLife = time.Hour
	// maxPairings is for each account.
	maxPairings = 20
)

// PersonOf returns who a member is.
func PersonOf(m store.Member) store.Person {
	return store.Person{Platform: m.Platform, Account: m.Account, UserID: m.UserID}
}

// Member returns how a person was paired, if they were.
func (g *Guard) Member(ctx context.Context, p store.Person) (m store.Member, paired bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.members == nil {
		members, err := g.store.Members(ctx)
		if err != nil {
			return m, false, err
		}
		g.members = map[store.Person]store.Member{}
		for _, m := range members {
			g.members[PersonOf(m)] = m
		}
	}
	m, paired = g.members[p]
	return m, paired, nil
}

func (g *Guard) forgetMembers() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.members = nil
}

func pairingsSince() store.Millis { return store.At(time.Now().Add(-pairingLife)) }

// RequestPairing returns a stranger's code, which stays the same for an hour.
func (g *Guard) RequestPairing(ctx context.Context, p store.Pairing) (store.Pairing, error) {
	// Base 32 has no 0 or 1; O and I go too, since people would read them so.
	p.Code = strings.NewReplacer("O", "8", "I", "9").Replace(rand.Text()[:8])
	return g.store.RequestPairing(ctx, p, pairingsSince(), maxPairings)
}

// Pairings returns the pending requests.
func (g *Guard) Pairings(ctx context.Context) ([]store.Pairing, error) {
	return g.store.Pairings(ctx, pairingsSince())
}

// Pair admits the person who holds code, as an owner or a guest.
func (g *Guard) Pair(ctx context.Context, code string, asOwner bool) (store.Pairing, store.Member, error) {
	pending, err := g.Pairings(ctx)
	if err != nil {
		return store.Pairing{}, store.Member{}, err
	}
	i := slices.IndexFunc(pending, func(p store.Pairing) bool { return strings.EqualFold(p.Code, strings.TrimSpace(code)) })
	if i < 0 {
		return store.Pairing{}, store.Member{}, fmt.Errorf("no pending request has the code %q. "+
			"Codes last an hour: see `hermesd pairing list`, or message the bot again", code)
	}
	defer g.forgetMembers()
	m, err := g.store.Pair(ctx, pending[i], asOwner)
	return pending[i], m, err
}

// Unpair removes the member named "platform:userId", or by the id alone.
func (g *Guard) Unpair(ctx context.Context, who string) (store.Member, error) {
	members, err := g.store.Members(ctx)
	if err != nil {
		return store.Member{}, err
	}
	who = strings.TrimSpace(who)
	members = slices.DeleteFunc(members, func(m store.Member) bool { return who != m.UserID && who != PersonOf(m).String() })
	if len(members) != 1 {
		return store.Member{}, fmt.Errorf("%q names %d paired people: give one as `hermesd pairing list` shows it. "+
			"People named in the config are removed there", who, len(members))
	}
	defer g.forgetMembers()
	return members[0], g.store.Unpair(ctx, members[0])
}
