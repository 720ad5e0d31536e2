import { causeOf, Unavailable } from "../../fault.ts";
import { type Fields, stringOf } from "./markup.ts";
import { patiently, type SlackAccess } from "./reading.ts";
import { REINSTALL } from "./scopes.ts";

const FILE_HOST = "https://files.slack.com";
const MOST_BYTES = 50_000;
const TIMEOUT_MS = 10_000;
const TEXT = /^(text\/|application\/(json|xml|(x-)?yaml)$)/;
const WITHHELD = `Slack withheld it. If Recipebot lacks the scope files:read: ${REINSTALL}`;

/** `gap` says why all of it, or the rest of it, was not read. */
interface Snippet {
  text?: string;
  gap?: string;
}

/** `bytes` may run a little past the limit. `gap` says why there are none. */
interface Download {
  bytes?: Buffer;
  gap?: string;
}

export const isText = ({ mode, mimetype }: Fields): boolean => mode === "snippet" || TEXT.test(stringOf(mimetype));

/** Stops downloading soon after the limit, whatever size Slack announced. */
async function firstBytes(response: Response, most: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > most) break;
  }
  return Buffer.concat(chunks);
}

async function download(
  { client, network }: SlackAccess,
  url: URL,
  size: unknown,
  most: number,
  signal?: AbortSignal,
): Promise<Download> {
  const response = await network.fetch(url, {
    headers: { authorization: `Bearer ${client.token}` },
    // A redirect leads to the page for signing in, or to a host that must not get the token.
    redirect: "manual",
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
  });
  const { status, headers } = response;
  const bytes = await firstBytes(response, most);
  if (status === 429) throw new Unavailable("Slack's rate limit", (Number(headers.get("retry-after")) || 1) * 1000);
  if (status === 404 || status >= 500) return { gap: `Slack answered with HTTP ${status}` };
  // The page for signing in comes as a success. Only its length tells it from a file that is itself HTML.
  const isPage = headers.get("content-type")?.startsWith("text/html") && bytes.length !== size;
  return !response.ok || isPage ? { gap: WITHHELD } : { bytes };
}

export async function readSnippet(slack: SlackAccess, file: Fields, signal?: AbortSignal): Promise<Snippet> {
  const { bytes, gap } = await downloadFile(slack, file, MOST_BYTES, signal);
  if (!bytes) return { gap };
  if (bytes.includes(0)) return { gap: "it is not UTF-8 text" };
  const isCut = bytes.length > MOST_BYTES;
  const text = new TextDecoder().decode(bytes.subarray(0, MOST_BYTES), { stream: isCut });
  return isCut ? { text, gap: `only its first ${MOST_BYTES / 1000} kB were read` } : { text };
}

/** A file host that cannot be reached is a gap and no outage, since a firewall may keep it so for good. */
export async function downloadFile(
  slack: SlackAccess,
  file: Fields,
  most: number,
  signal?: AbortSignal,
): Promise<Download> {
  const address = stringOf(file.url_private);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || ![FILE_HOST, new URL(slack.client.slackApiUrl).origin].includes(url.origin)) {
    return { gap: "it is not kept in Slack" };
  }
  try {
    return await patiently(() => download(slack, url, file.size, most, signal), signal);
  } catch (error) {
    if (error instanceof Unavailable || signal?.aborted) throw error;
    return { gap: `${url.host} could not be reached (${causeOf(error)})` };
  }
}
