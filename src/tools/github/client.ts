import { Octokit } from "@octokit/core";
import type { Endpoints } from "@octokit/types";
import * as z from "zod";
import { causeOf, Fault, Unavailable } from "../../fault.ts";
import { type Chunks, chunksOf, jsonOf, masked } from "./body.ts";
import { faultOf, type Headers } from "./faults.ts";

export type Route = keyof Endpoints;
export type Data<R extends Route> = Endpoints[R]["response"]["data"];
type Params<R extends Route> = Omit<Endpoints[R]["parameters"], "owner" | "repo"> & { headers?: Headers };
type Read<T> = (chunks: Chunks, headers: Headers) => Promise<T>;

export interface Answer<T> {
  data: T;
  headers: Headers;
  /** The query of the next page, if there is one. */
  next?: URLSearchParams;
}

export interface Connection {
  token: string;
  /** The API's address, for Enterprise and tests. */
  url?: string;
  fetch: typeof fetch;
}

/** The answer to `If-None-Match` when nothing has changed. It is thrown as a fault's code. */
export const UNCHANGED = "GITHUB_UNCHANGED";

const TIMEOUT_MS = 60_000;
const LOGS = "GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs";
const QUIET = { debug() {}, info() {}, warn() {}, error() {} };

const refusal = z.object({
  response: z.object({ status: z.number(), headers: z.record(z.string(), z.string()), data: z.unknown() }),
});

function nextOf({ link }: Headers): URLSearchParams | undefined {
  const query = /<[^<>?]*\?([^<>]*)>; rel="next"/.exec(String(link))?.[1];
  return query ? new URLSearchParams(query) : undefined;
}

export type Client = ReturnType<ReturnType<typeof connect>>;

/** Gives a function that makes the client of one repository. It follows no redirect, which could lead to another. */
export function connect({ token: given, url = "https://api.github.com", fetch }: Connection) {
  const token = given.trim();
  if (!/^[!-~]+$/.test(token)) {
    const message = "The GitHub token is empty, or has a space or an odd character in it.";
    throw new Fault("GITHUB_TOKEN_REFUSED", `${message} Check \`connections.github.token\`.`);
  }
  const baseUrl = url.replace(/\/+$/, "");
  const octokit = new Octokit({
    auth: token,
    baseUrl,
    userAgent: "recipebot",
    request: { fetch, log: QUIET, redirect: "manual", parseSuccessResponseBody: false },
  });

  /** The address is signed and on another host, so it needs no token and must not get ours. */
  async function download(location: string, signal: AbortSignal) {
    if (!["https://", `${new URL(baseUrl).protocol}//`].some((scheme) => location.startsWith(scheme))) {
      throw new Fault("GITHUB_REFUSED", "GitHub gave no safe address for the log.");
    }
    const response = await fetch(location, { signal, redirect: "manual" });
    if (response.ok) return response.body;
    await response.body?.cancel();
    if (response.status >= 500) throw new Unavailable(`GitHub's store of logs is not working (${response.status}).`);
    throw new Fault("GITHUB_GONE", "GitHub no longer has the log.");
  }

  return (name: string, cancelled?: AbortSignal) => {
    const [owner, repo] = name.split("/");

    async function stream<R extends Route, T>(route: R, params: Params<R>, read: Read<T>): Promise<T> {
      const path: string = route;
      const values: Record<string, unknown> = { ...params, ...(path.includes("{repo}") && { owner, repo }) };
      const subject = path.replace(/^\w+ \/(repos\/)?/, "").replace(/{(\w+)}/g, (_, key) => String(values[key]));
      const late = new AbortController();
      const timer = setTimeout(() => late.abort(new Error("no answer in a minute")), TIMEOUT_MS);
      const signal = AbortSignal.any([late.signal, ...(cancelled ? [cancelled] : [])]);
      try {
        const headers = { "x-github-api-version": "2022-11-28", ...params.headers };
        const answer = await octokit.request(path, { ...values, headers, request: { signal } });
        if (answer.status < 300) return await read(chunksOf(answer.data, token), answer.headers);
        await answer.data?.cancel();
        if (route !== LOGS || answer.status !== 302) throw faultOf(answer.status, answer.headers, {}, subject);
        return await read(chunksOf(await download(String(answer.headers.location), signal), token), {});
      } catch (error) {
        cancelled?.throwIfAborted();
        if (error instanceof Fault || error instanceof Unavailable) throw error;
        // Octokit's error holds the request, so it is never kept as a cause.
        const { response } = refusal.safeParse(error).data ?? {};
        if (!response) throw new Unavailable(`GitHub could not be reached: ${masked(causeOf(error), token)}`);
        if (response.status === 304) throw new Fault(UNCHANGED, "Nothing has changed.");
        const body = JSON.parse(masked(JSON.stringify(response.data ?? ""), token));
        throw faultOf(response.status, response.headers, body, subject);
      } finally {
        clearTimeout(timer);
      }
    }

    const request = <R extends Route>(route: R, params: Params<R>): Promise<Answer<Data<R>>> =>
      stream(route, params, async (chunks, headers) => ({
        data: await jsonOf(chunks),
        headers,
        next: nextOf(headers),
      }));

    /** Each page of a list, asked for only when the last has been used. */
    async function* pages<R extends Route>(route: R, params: Params<R>): AsyncGenerator<Data<R>> {
      for (let page = 1, more = true; more; page++) {
        const { data, next } = await request(route, { per_page: 100, ...params, page });
        more = next !== undefined;
        yield data;
      }
    }

    return { name, request, stream, pages };
  };
}
