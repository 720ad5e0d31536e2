import { isUtf8 } from "node:buffer";
import { closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { codeOf, Fault, messageOf } from "../fault.ts";
import { MAX_BYTES } from "../recipe/written.ts";

const REASONS = new Map([
  ["ENOENT", "it does not exist. Check the path."],
  ["ENOTDIR", "part of the path is a file, not a folder. Check the path."],
  ["EACCES", "permission was denied. Let this user read it."],
  ["ELOOP", "its symbolic links go round in a circle. Point them at the real one."],
]);

/** A file that a person wrote, as text. `label` is what errors call it. */
export function readText(path: string, label = path): string {
  let bytes: Buffer;
  try {
    bytes = readStart(path, label);
  } catch (error) {
    throw unreadable(label, error);
  }
  return decodeText(bytes, label);
}

/** The same for the bytes of a file that is not on this disk. */
export function decodeText(bytes: Buffer, label: string): string {
  if (isBinary(label, bytes)) {
    throw new Fault(
      "FILE_NOT_TEXT",
      `${label} is not a text file, and only text is read here. Open it from its folder.`,
    );
  }
  if (bytes.length > MAX_BYTES) throw new Fault("FILE_TOO_LARGE", `${label} is over 1 MB. Shorten or split it.`);
  // UTF-16 without a byte order mark is valid UTF-8, with a zero in every other byte.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    const fix = isUtf8(bytes) ? "It holds zero bytes: remove them, or save it" : "Save it";
    throw new Fault("FILE_NOT_UTF8", `${label} is not UTF-8 text. ${fix} with the encoding UTF-8.`);
  }
  return new TextDecoder().decode(bytes);
}

/** An image, a font or an archive, as against text in another encoding, which its author can save again. */
function isBinary(name: string, bytes: Buffer): boolean {
  if (/\.(?:md|txt|jsonc?|ya?ml|env)$/i.test(name)) return false;
  const start = bytes.toString("latin1", 0, 4);
  return start === "%PDF" || (bytes.includes(0) && !/^(?:\xff\xfe|\xfe\xff)/.test(start));
}

/** A failure of the file system, in words for people. */
export function unreadable(label: string, error: unknown): Fault {
  if (error instanceof Fault) return error;
  const code = codeOf(error) ?? "";
  const message = `Cannot read ${label}: ${REASONS.get(code) ?? messageOf(error)}`;
  return new Fault(code === "ENOENT" ? "FILE_NOT_FOUND" : "FILE_UNREADABLE", message, { cause: error });
}

function readStart(path: string, label: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Fault("FILE_NOT_REGULAR", `${label} is not a regular file. Name a file.`);
  // One byte over the limit is enough to tell that a file is too large.
  const bytes = Buffer.allocUnsafe(Math.min(stats.size, MAX_BYTES) + 1);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    let length = 0;
    for (;;) {
      const count = readSync(descriptor, bytes, length, bytes.length - length, null);
      length += count;
      if (count === 0) return bytes.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}
