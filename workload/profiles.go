package workload

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"time"

	"github.com/quon/quon/workload/quality"
	"github.com/quon/quon/workload/traffic"
)

// ServerSuffix follows the name of a category in the tally of what hosts send.
const ServerSuffix = "/server"

// profiles is a traffic profile, arranged for playing it and for recognising it.
type profiles struct {
	profile    *traffic.Profile
	categories []*category
	// playTimes is the profile that says how long a player stays.
	playTimes *traffic.Profile
}

// category is one thing that a player does: a whole profile, or one activity of a chain such as mmorpg.
type category struct {
	*traffic.Profile
	// tag stands for the name in payloads, the same in every process.
	tag uint16
	// share is the part of all players that is in this category at any moment.
	share          float64
	client, server *subject
}

// subject is what a tally is kept of: one direction of one category.
type subject struct {
	name     string
	deadline time.Duration // zero: nothing is late
	weights  quality.Weights
}

// otherProfiles stands for the bots of a mesh that play some other profile.
var otherProfiles = &subject{name: "other-profiles", weights: weightsFor(quality.Generic, true)}

func loadProfiles(nameOrPath string, match int) (*profiles, error) {
	profile, err := traffic.Load(nameOrPath)
	if err != nil {
		return nil, err
	}
	r := &profiles{profile: profile, playTimes: profile}
	if match != 0 {
		if err := r.checkMatch(match); err != nil {
			return nil, err
		}
	} else if !profile.Has(traffic.Client) {
		return nil, fmt.Errorf("profile %s has no client side, so only the host of a match can play it", profile.Name)
	}
	if len(profile.Categories) == 0 {
		r.categories = []*category{newCategory(profile, 1)}
		return r, r.borrowPlayTimes()
	}
	for i, p := range profile.Categories {
		c := newCategory(p, profile.TimeShare(i))
		if twin := r.subject(header{tag: c.tag}); twin != otherProfiles {
			return nil, fmt.Errorf("the categories %s and %s have the same checksum; rename one", twin.name, c.Name)
		}
		r.categories = append(r.categories, c)
	}
	return r, nil
}

// borrowPlayTimes gives an action category that is played by itself the play time of the whole game.
func (r *profiles) borrowPlayTimes() (err error) {
	_, isCategory := r.profile.TimeSpent(rand.New(rand.NewPCG(0, 0)))
	if isCategory && !hasPlayTime(r.profile) {
		r.playTimes, err = traffic.Load("mmorpg")
	}
	return err
}

func hasPlayTime(p *traffic.Profile) bool {
	_, has := p.PlayTime(rand.New(rand.NewPCG(0, 0)))
	return has
}

func (r *profiles) checkMatch(players int) error {
	_, err := r.profile.ForMatch(players)
	return err
}

func newCategory(p *traffic.Profile, share float64) *category {
	weights := weightsFor(p.Name, p.Reliable)
	return &category{
		Profile: p,
		tag:     uint16(crc32.ChecksumIEEE([]byte(p.Name))),
		share:   share,
		client:  &subject{p.Name, p.Deadline, weights},
		server:  &subject{p.Name + ServerSuffix, p.Deadline, weights},
	}
}

// weightsFor takes a game with no weights of its own for a shooter if it would rather lose a message than wait.
func weightsFor(name string, reliable bool) quality.Weights {
	if w, err := quality.Assumed(name); err == nil {
		return w
	}
	if reliable {
		return weightsFor(quality.Generic, reliable)
	}
	return weightsFor(quality.Shooter, reliable)
}

func (r *profiles) subject(h header) *subject {
	for _, c := range r.categories {
		if c.tag != h.tag {
			continue
		}
		if h.flags&fromHost != 0 {
			return c.server
		}
		return c.client
	}
	return otherProfiles
}
