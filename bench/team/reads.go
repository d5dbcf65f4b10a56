package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/ask"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

const (
	clients      = 8
	ownQuestions = 200 // for the Mind that is also measured alone
	rounds       = 10  // of one question for every Mind
)

// reads compares many Minds in one database with the first of them alone in another.
func (b *bench) reads(ctx context.Context) error {
	var aloneMB float64
	var alone figures
	err := b.withMinds(ctx, "", 1, func(_ *database, server *exec.Cmd, members []member) (err error) {
		if alone, err = b.readOne(ctx, members[0]); err != nil {
			return err
		}
		u, err := measure.Running(server.Process.Pid)
		aloneMB = u.ResidentMB
		return err
	})
	if err != nil {
		return err
	}
	return b.withMinds(ctx, b.keep, b.minds, func(d *database, server *exec.Cmd, members []member) error {
		if err := b.readAll(ctx, members); err != nil {
			return err
		}
		among, err := b.readOne(ctx, members[0])
		if err != nil {
			return err
		}
		if !slices.Equal(among.found, alone.found) {
			return fmt.Errorf("%s answers differently with neighbours", mindName(1))
		}
		u, err := measure.Running(server.Process.Pid)
		if err != nil {
			return err
		}
		fmt.Printf("  server: %.0f MB resident, and %.0f MB with one Mind: %.2f MB a Mind\n", u.ResidentMB, aloneMB, (u.ResidentMB-aloneMB)/float64(b.minds-1))
		return b.atRest(ctx, d, server)
	})
}

// withMinds fills a database, and runs do with a server and a member of each Mind.
func (b *bench) withMinds(ctx context.Context, keep string, minds int, do func(*database, *exec.Cmd, []member) error) error {
	return b.inDatabase(ctx, keep, func(d *database) error {
		fmt.Printf("Minds of %d items: %d\n", b.items, minds)
		var last measure.Cost
		var members []member
		for n := 1; n <= minds; n++ {
			cost, err := b.fill(ctx, d, n, b.items)
			if err != nil {
				return err
			}
			a, err := d.app.Beside(ctx, mindName(n))
			if err != nil {
				return err
			}
			// A new name, so that its first brief is the day's first.
			token, err := a.CreateToken(ctx, fmt.Sprint("member-", time.Now().Unix()), app.Member)
			if err != nil {
				return err
			}
			last, members = cost, append(members, member{mind: n, token: token.Secret})
		}
		if last.Wall > 0 {
			fmt.Printf("  the last Mind's ingest: %.0f items a second\n", float64(b.items)/last.Wall.Seconds())
		}
		size, err := d.number(ctx, "SELECT pg_database_size(current_database())")
		if err != nil {
			return err
		}
		fmt.Printf("  database: %.0f MB, %.0f bytes an item\n", size/1e6, size/float64(minds*b.items))
		return b.serving(ctx, d, func(server *exec.Cmd, url string) error {
			for i := range members {
				members[i].url = url
			}
			return do(d, server, members)
		})
	})
}

// readOne asks one Mind alone, once it is warm.
func (b *bench) readOne(ctx context.Context, m member) (figures, error) {
	var visits []visit
	for _, q := range ask.Questions(uint64(m.mind), b.items, ownQuestions+2) {
		visits = append(visits, visit{m, q, recall}, visit{m, q, readBrief})
	}
	if _, err := run(ctx, visits[:4], 1); err != nil {
		return figures{}, err
	}
	return b.report(ctx, "one Mind, warm", visits[4:4+2*ownQuestions], 1)
}

// readAll goes round the Minds, and asks no question twice.
func (b *bench) readAll(ctx context.Context, members []member) error {
	var first, second, warm, crowd []visit
	asked := make([][]ask.Question, len(members))
	for i, m := range members {
		asked[i] = ask.Questions(uint64(m.mind), b.items, 3+2*rounds)
		first = append(first, visit{m, asked[i][0], []request{recall, readBrief}[i%2]})
		second = append(second, visit{m, asked[i][1], recall}, visit{m, asked[i][2], recall}, visit{member: m, request: readBrief})
	}
	for round := range rounds {
		for i, m := range members {
			warm = append(warm, visit{m, asked[i][3+round], recall}, visit{member: m, request: readBrief})
			crowd = append(crowd, visit{m, asked[i][3+rounds+round], recall}, visit{member: m, request: readBrief})
		}
	}
	if _, err := b.report(ctx, "first request", first, 1); err != nil {
		return err
	}
	if _, err := run(ctx, second, 1); err != nil {
		return err
	}
	if _, err := b.report(ctx, "all Minds, warm", warm, 1); err != nil {
		return err
	}
	_, err := b.report(ctx, fmt.Sprintf("all Minds, %d clients", clients), crowd, clients)
	return err
}
