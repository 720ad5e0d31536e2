import { answer, callOf } from "./github/api.ts";
import { violationsOf } from "./github/contract.ts";
import type { Call, Handler, Host, Reply, Request, Wire } from "./github/http.ts";
import { intercept, listen, NOT_FOUND, refusal } from "./github/http.ts";
import { createLimits, SECONDARY } from "./github/limits.ts";
import { createRepository, type Repository, type Settings, shaOf } from "./github/repository.ts";

export { diffOf, TOKEN_LOGIN } from "./github/repository.ts";

interface Options {
  token?: string;
  /** Requests in an hour. */
  rateLimit?: number;
  /** Hold every exchange to GitHub's description. Only a benchmark has reason to turn it off. */
  check?: boolean;
}

/** With `lost`, the request is carried out and the connection then breaks. */
type Outage = "down" | "limited" | "forbidden" | "reset" | "hang" | "lost";

const OUTAGES: Partial<Record<Outage, Reply>> = {
  down: refusal(502, "Server Error"),
  limited: SECONDARY,
  forbidden: refusal(403, "Resource not accessible by integration"),
};

/** A GitHub that refuses what GitHub refuses. `close` throws if any exchange did not fit GitHub's description. */
export function createFakeGitHub(options: Options = {}) {
  const { token = `github_pat_${"loopback".repeat(4)}`, rateLimit = 5000, check = true } = options;
  const repos: Repository[] = [];
  const calls: Call[] = [];
  const downloads: Request[] = [];
  const violations: string[] = [];
  const outages: { route: string; outage: Outage; times: number }[] = [];
  const hosts: Host[] = [];
  let aheadMs = 0;
  const now = () => new Date(Date.now() + aheadMs);
  const withinLimits = createLimits(rateLimit, now);

  function wireOf({ status, headers, json, text, type = "application/json" }: Reply): Wire {
    const body = text ?? JSON.stringify(json) ?? "";
    const about = { date: now().toUTCString(), ...(body && { "content-type": `${type}; charset=utf-8` }) };
    return { status, body, headers: { ...about, ...headers } };
  }

  function respond(call: Call, logs: string): Reply {
    if (![`token ${token}`, `Bearer ${token}`].includes(String(call.headers.authorization))) {
      return refusal(401, "Bad credentials");
    }
    return withinLimits(call, () => {
      const reply = answer(call, repos, logs);
      if (call.method !== "GET" || reply.status !== 200) return reply;
      const etag = `W/"${shaOf(wireOf(reply).body)}"`;
      const fresh = call.headers["if-none-match"] === etag ? { status: 304 } : reply;
      return { ...fresh, headers: { ...fresh.headers, etag } };
    });
  }

  const api =
    (logs: string): Handler =>
    (request) => {
      const call = callOf(request);
      if (!call) {
        violations.push(`${request.method} ${request.url.pathname}: the loopback GitHub has no such route`);
        return wireOf(NOT_FOUND);
      }
      calls.push(call);
      const planned = outages.find(({ route, times }) => times > 0 && call.route.includes(route));
      if (planned) planned.times--;
      const outage = planned?.outage;
      if (outage === "reset" || outage === "hang") return outage;
      const reply = (outage && OUTAGES[outage]) ?? respond(call, logs);
      if (check) violations.push(...violationsOf(call, reply));
      if (outage === "lost") return "reset";
      call.status = reply.status;
      return wireOf(reply);
    };

  const logStore: Handler = (request) => {
    downloads.push(request);
    if (request.headers.authorization) violations.push("The host of logs was sent a token");
    const jobs = repos.flatMap(({ runs }) => runs).flatMap(({ jobs }) => jobs);
    const text = jobs.find(({ id }) => request.url.pathname === `/${id}`)?.log;
    return wireOf(text === undefined ? { status: 404 } : { status: 200, type: "text/plain", text });
  };

  function originOf(host: Host): string {
    hosts.push(host);
    return host.origin;
  }

  return {
    token,
    /** Serves the API through nock, and gives its base URL. Logs come from a second host. */
    intercept: (): string => originOf(intercept(api(originOf(intercept(logStore))))),
    /** The same on 127.0.0.1. */
    listen: async (): Promise<string> => originOf(await listen(api(originOf(await listen(logStore))))),
    close(): void {
      for (const host of hosts.splice(0)) host.close();
      const found = [...new Set(violations.splice(0))];
      if (found.length > 0) throw new Error(["Not as GitHub describes it:", ...found].join("\n"));
    },

    /** Makes a repository, which is private unless `settings` say otherwise. */
    repo(name: string, settings: Partial<Settings> = {}): Repository {
      const repo = createRepository(name, settings, now);
      repos.push(repo);
      return repo;
    },
    now,
    /** Moves GitHub's clock on. Its times are whole seconds, so an event needs this to be after a Turn on just now. */
    advance(ms: number): void {
      aheadMs += ms;
    },
    /** The next call whose route contains this text, or the next `times`, meets the outage. "" is any route. */
    fail: (route: string, outage: Outage, times = 1) => void outages.push({ route, outage, times }),
    /** Ends every outage. */
    recover: () => void outages.splice(0),

    calls,
    /** What the host of logs was asked. */
    downloads,
    violations,
  };
}
