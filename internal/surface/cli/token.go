package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

func (c *cli) token() *cobra.Command {
	list := c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
		tokens, err := a.Tokens(ctx)
		if err != nil {
			return err
		}
		return c.result(map[string]any{"tokens": append([]app.Token{}, tokens...)}, func(p *page) { p.tokens(tokens, a) })
	})
	cmd := &cobra.Command{
		Use: "token", Short: "Let others use this Mind through a server, each with a name and a role", Args: takes(0, 0), RunE: list,
		Example: examples("token create ana", "token list", "token revoke ana"),
	}
	cmd.AddCommand(c.tokenCreate(), c.tokenRevoke(),
		&cobra.Command{Use: "list", Short: "List this Mind's tokens, without their secrets", Args: takes(0, 0), Example: examples("token list"), RunE: list})
	return cmd
}

func (p *page) tokens(tokens []app.Token, a *app.App) {
	if len(tokens) == 0 {
		p.line("The Mind %q has no token yet; see `mindful-harness token create --help`.", a.MindName())
	}
	var rows [][]string
	for _, t := range tokens {
		state := "made " + when.Date(t.Created, a.Now())
		if !t.Revoked.IsZero() {
			state = "revoked " + when.Date(t.Revoked, a.Now())
		}
		rows = append(rows, []string{t.ID, t.Name, t.Role, state})
	}
	p.table("", rows)
}

func (c *cli) tokenCreate() *cobra.Command {
	var roleName string
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Make a token, and show its secret once", Args: takes(1, 1),
		Long: `Make a token for this Mind. Its holder gives it in MINDFUL_HARNESS_TOKEN, and their
changes carry its name. Only a hash is stored, so the secret is shown once, alone on
standard output. Tokens with the same name are one person's, and share a brief.

  reader  reads, and changes nothing
  agent   does what an MCP agent can, and reads only the sources opened to agents
  member  holds, responds, judges, adds text and public feeds, and asks the model
  admin   also has settings, forget, reset, export, import and tokens`,
		Example: examples("token create ana", "token create ci-bot --role agent", "token create bo --role admin --mind sales"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			role, err := app.TokenRole(roleName)
			if err != nil {
				return err
			}
			made, err := a.CreateToken(ctx, args[0], role)
			if err != nil {
				return err
			}
			return c.result(made, func(p *page) {
				p.line("%s", made.Secret)
				fmt.Fprintf(c.stderr, "Made token %s for %s, as %s of the Mind %q.\nIt is not shown again. Its holder puts it in MINDFUL_HARNESS_TOKEN.\n",
					made.ID, made.Name, made.Role, made.Mind)
			})
		}),
	}
	cmd.Flags().StringVar(&roleName, "role", app.Member.String(), "what its holder may do: reader, agent, member or admin")
	return cmd
}

func (c *cli) tokenRevoke() *cobra.Command {
	return &cobra.Command{
		Use: "revoke ID-or-NAME", Short: "End one token, or all of a name, at once", Args: takes(1, 1),
		Long:    "End the token with an id, or every token with a name. A secret that has leaked can\nbe given in place of its id. What its holder wrote stays, under their name.",
		Example: examples("token revoke ana", "token revoke k3vq7mzt"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			revoked, err := a.RevokeToken(ctx, args[0])
			if err != nil {
				return err
			}
			return c.result(map[string]any{"revoked": revoked}, func(p *page) { p.tokens(revoked, a) })
		}),
	}
}
