/** The pictures of an inbound message, for the model. */
import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import type { ImageContent } from "../../../../domain/contract/tools.js";
import { asRecord } from "../coerce/records.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { requireHost } from "../require-host.js";
import { getFileExtension, normalizeMimeType } from "./kinds.js";
import { detectMime } from "./lazy.js";
import { MAX_IMAGE_BYTES } from "./limits.js";
import { admitLocalPath, readLocalFile } from "./local-files.js";
import { isHttpUrl, localPathOf } from "./references.js";
import { getAgentScopedMediaLocalRoots, pluginFileRoots } from "./roots.js";

const MAX_IMAGES = 8;
const MAX_TOTAL_BYTES = 20 * 1024 * 1024;
/** What models' APIs take. */
const MODEL_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

interface Attachment {
  path?: unknown;
  url?: unknown;
  contentType?: unknown;
  kind?: unknown;
  workspaceDir?: unknown;
  hydrationSuppressed?: unknown;
}

const log = createSubsystemLogger("media");

const listOf = (many: unknown, one?: unknown): unknown[] =>
  Array.isArray(many) && many.length > 0 ? many : one ? [one] : [];

const attachmentsOf = (ctx: InboundContext): Attachment[] => {
  const facts = listOf(ctx.media).map(asRecord);
  if (facts.length > 0) return facts;
  const paths = listOf(ctx.MediaPaths, ctx.MediaPath);
  const types = listOf(ctx.MediaTypes, ctx.MediaType);
  // Older plugins leave unknown types out of the list, and then it does not say which is whose.
  return paths.map((path, at) => ({ path, contentType: types.length === paths.length ? types[at] : undefined }));
};

const mayBeImage = (path: string, { contentType, kind }: Attachment): boolean => {
  const type = normalizeMimeType(normalizeOptionalString(contentType) ?? normalizeOptionalString(kind));
  if (type && type !== "application/octet-stream" && type !== "unknown") return /^(?:image|sticker)\b/.test(type);
  return /^(?:\.(?:png|jpe?g|gif|webp|bin))?$/.test(getFileExtension(path) ?? "");
};

const rootsFor = (ctx: InboundContext): string[] => {
  const config = requireHost("readInboundImages").runtime.config.current();
  const agentId = ctx.AgentId ?? /^agent:([^:]+):/i.exec(ctx.SessionKey ?? "")?.[1];
  return [...pluginFileRoots(), ...getAgentScopedMediaLocalRoots(config, agentId)];
};

/** Local files only, and the bytes decide what is an image. One that cannot be read is logged and left out. */
export const readInboundImages = async (ctx: InboundContext): Promise<ImageContent[]> => {
  const images: ImageContent[] = [];
  const seen = new Set<string>();
  let room = MAX_TOTAL_BYTES;
  for (const attachment of attachmentsOf(ctx)) {
    const source = normalizeOptionalString(attachment.path) ?? normalizeOptionalString(attachment.url);
    if (!source || isHttpUrl(source) || seen.has(source)) continue;
    if (attachment.hydrationSuppressed || !mayBeImage(source, attachment)) continue;
    seen.add(source);
    if (images.length === MAX_IMAGES) {
      log.warn(`A message has more than ${MAX_IMAGES} images. The model is given the first of them.`);
      break;
    }
    try {
      const path = localPathOf(source, normalizeOptionalString(attachment.workspaceDir ?? ctx.MediaWorkspaceDir));
      const buffer = await readLocalFile(await admitLocalPath(path, rootsFor(ctx)), Math.min(MAX_IMAGE_BYTES, room));
      const mimeType = (await detectMime({ buffer })) ?? "";
      if (!MODEL_TYPES.includes(mimeType)) throw new Error(`${path} is not PNG, JPEG, GIF or WebP.`);
      images.push({ type: "image", data: buffer.toString("base64"), mimeType });
      room -= buffer.length;
    } catch (error) {
      log.warn(`An attachment is not shown to the model: ${formatErrorMessage(error)}`);
    }
  }
  return images;
};
