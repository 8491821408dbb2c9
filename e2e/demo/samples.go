package main

import (
	"path/filepath"
	"time"

	"github.com/hangar-project/hangar/e2e/homes"
)

// samples are made-up sessions of the last fortnight, in projects under home.
func samples(home string) []*homes.Session {
	session := func(hoursAgo uint64, project, branch, name string) *homes.Session {
		dir := filepath.Join(home, project)
		return homes.NewSession(hoursAgo, time.Now().Add(-time.Duration(hoursAgo)*time.Hour),
			homes.Workspace{Name: name, Repository: "acme/" + project, Branch: branch, Cwd: dir, GitRoot: dir})
	}
	return []*homes.Session{
		webhooks(session(1, "invoice-api", "retry-webhooks", "Retry failed webhooks with backoff")),

		session(4, "storefront", "main", "Why is the product page slow?").Turn(
			"The product page takes two seconds to load. Find out why.",
			"It makes **one query for each review**: 212 on the most popular product.\n\n"+
				"```sql\nSELECT r.*, u.name\nFROM reviews r JOIN users u ON u.id = r.user_id\nWHERE r.product_id = $1;\n```\n\n"+
				"That join replaces them all. Shall I make the change?",
			homes.Shell("grep -c 'FROM users' log/product-page.log", "212")),

		session(26, "infra", "postgres-17", "Upgrade staging to Postgres 17").
			Turn("Which extensions would block the upgrade?", "None. `pg_trgm` and `pgcrypto` both ship with 17.",
				homes.Shell("psql staging -Atc 'select extname from pg_extension'", "plpgsql\npg_trgm\npgcrypto")).
			Interrupted("Good. Do a dry run.", homes.Shell("pg_upgrade --check", "")),

		session(75, "invoice-api", "main", "Explain idempotency keys").Turn(
			"What is an idempotency key, and do we need one for refunds?",
			"It is an id that the **client** makes up for one attempt at an action.\n\n"+
				"1. The server stores the key with its reply.\n2. A retry sends the same key.\n"+
				"3. The server returns the stored reply, and does not act again.\n\n"+
				"> Refunds need one: without it, a timeout and a retry pay the customer twice."),

		session(170, "storefront", "ja-checkout", "Translate the checkout into Japanese").Turn(
			"「Place order」ボタンを日本語にしてください。", "「注文を確定する」にしました。支払いが発生することが伝わる表現です。"),

		session(310, "infra", "main", "Rotate the deploy key").Turn(
			"Rotate the deploy key for staging.",
			"I can't: this account may not change keys. Someone with the **admin** role has to run the same command.",
			homes.Tool{
				Name: "bash", Arguments: homes.Data{"command": "./scripts/rotate-key staging", "description": "Rotate the key"},
				Output: "rotate-key: permission denied: needs the admin role", Failed: true,
			}),
	}
}

func webhooks(s *homes.Session) *homes.Session {
	s.Files["plan.md"] = "# Retry failed webhooks\n\n- [x] Find where deliveries are dropped\n- [x] Retry with backoff\n" +
		"- [ ] Keep deliveries that never succeed\n- [ ] Alert when more than 100 wait\n"
	s.Files["checkpoints/index.md"] = "# Checkpoint History\n\n| # | Title | File |\n|---|-------|------|\n" +
		"| 1 | Backoff is in place | 001-backoff-is-in-place.md |\n"
	s.Files["checkpoints/001-backoff-is-in-place.md"] = "<overview>\nA failed webhook is now tried five times.\n</overview>\n\n" +
		"<next_steps>\nKeep the deliveries that never succeed.\n</next_steps>\n"
	const before, after = "  await post(url, event);", "  await retry(() => post(url, event), { tries: 5, firstDelay: 1000 });"
	file := filepath.Join(s.Cwd, "src", "webhooks.js")
	return s.
		Turn("Customers say that some webhooks never arrive. Where do we lose them?",
			"`deliver` posts each event **once**. A timeout or a 503 is logged, and the event is dropped.",
			homes.Shell("grep -rn 'post(' src", "src/webhooks.js:14:"+before)).
		Turn("Retry them, with exponential backoff.",
			"Each event now gets five tries.\n\n| Try | Wait before it |\n|--:|--:|\n| 2 | 1 s |\n| 3 | 2 s |\n| 4 | 4 s |\n| 5 | 8 s |\n\n"+
				"The plan has two steps left.",
			homes.Tool{
				Name: "edit", Arguments: homes.Data{"path": file, "old_str": before, "new_str": after}, Output: "File updated.",
				Diff: "diff --git a/src/webhooks.js b/src/webhooks.js\n--- a/src/webhooks.js\n+++ b/src/webhooks.js\n" +
					"@@ -13,3 +13,3 @@\n export async function deliver(url, event) {\n" +
					"-" + before + "\n+" + after + "\n }\n",
			},
			homes.Shell("node --test", "✔ a failed delivery is tried again\n✔ it gives up after five tries\nℹ pass 2\nℹ fail 0"))
}
