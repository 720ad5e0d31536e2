import * as z from "zod";
import { gitHubTool, inRepo } from "./define.ts";
import { lines, row } from "./format.ts";

export const listAlerts = gitHubTool({
  name: "github_alerts",
  description: "List open Dependabot alerts",
  input: inRepo({
    severity: z.array(z.enum(["low", "medium", "high", "critical"])).optional(),
    after: z.string().optional(),
  }),
  summary: ({ repo }) => `List the Dependabot alerts of ${repo}`,
  async perform({ severity, after }, { github, show }) {
    // This list is paged by a cursor, and refuses a page number.
    const filter = { state: "open", severity: severity?.join(",") || undefined, per_page: 50, after };
    const { data, next } = await github.request("GET /repos/{owner}/{repo}/dependabot/alerts", filter);
    const rows = data.map(({ security_advisory: advisory, security_vulnerability: found, dependency, ...alert }) =>
      row(
        `${found.severity}: ${found.package.name} ${found.vulnerable_version_range} in ${dependency.manifest_path}`,
        `${advisory.cve_id ?? advisory.ghsa_id} ${advisory.summary}`,
        found.first_patched_version ? `fixed in ${found.first_patched_version.identifier}` : "no fix yet",
        `since ${show.day(alert.created_at)}`,
        alert.html_url,
      ),
    );
    return lines(rows.join("\n") || "None.", next && `[More: after ${next.get("after")}]`);
  },
});
