import * as Either from "effect/Either";
import type { ImageContent } from "../contract/tools.js";
import { getIn, isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";

const MAX_ATTACHMENTS = 20;

/** How each kind of file that models take begins. The bytes decide, since a provider refuses a wrong label. */
const SIGNATURES: ReadonlyArray<readonly [mimeType: string, start: RegExp]> = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

const refused = (what: string, fix: string): Either.Either<never, Problem> =>
  Either.left({ code: "request_invalid", message: `${what}.`, fix });

const imageOf = (attachment: unknown, index: number): Either.Either<ImageContent, Problem> => {
  const given = [getIn(attachment, ["content"]), getIn(attachment, ["source", "data"])].find(isText) ?? "";
  const data = given.replace(/^data:[^,]{0,200};base64,/, "").replace(/\s+/g, "");
  const digits = data.replace(/={1,2}$/, "");
  if (digits === "" || digits.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(digits)) {
    return refused(`attachments[${index}].content is not base64`, "Send the file's bytes in base64.");
  }
  const start = atob(digits.slice(0, 16));
  const mimeType = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
  return mimeType
    ? Either.right({ type: "image", mimeType, data: digits.padEnd(Math.ceil(digits.length / 4) * 4, "=") })
    : refused(
        `attachments[${index}] is not a PNG, JPEG, GIF or WebP image`,
        "Put any other file's text in the message.",
      );
};

/** A client's attachments, as images for the model. One that cannot be used refuses the message. */
export const imagesOf = (attachments: ReadonlyArray<unknown> = []): Either.Either<ImageContent[], Problem> =>
  attachments.length > MAX_ATTACHMENTS
    ? refused(`A message may have ${MAX_ATTACHMENTS} attachments`, "Send the rest in another.")
    : Either.all(attachments.map(imageOf));
