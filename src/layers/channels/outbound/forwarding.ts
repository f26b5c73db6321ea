import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";
import { mediaIn, withMedia } from "../../../domain/channels/replies.js";
import type { SendReport, SendRequest } from "../../../domain/contract/channel-host.js";
import { type Problem, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import type { Topic } from "../../../domain/replicas/topic.js";
import { sessionFor } from "../../../domain/turns/request.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Replicas } from "../../../services/host/replicas.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { Environment } from "../../../services/ports/environment.js";
import { MediaAccess } from "../../../services/ports/media-access.js";
import type { AccountKeeper } from "../accounts/accounts.js";
import { type AccountName, type ChannelParts, outcomeUnknown, ownerAway } from "../parts.js";
import type { OutboundMedia } from "./media.js";
import type { SendAll } from "./outbound.js";

/** A local file, as it travels. */
interface Enclosure {
  readonly location: string;
  readonly base64: string;
  readonly mimeType: string;
  readonly fileName: string;
}

interface Parcel {
  readonly request: SendRequest & AccountName;
  readonly files: ReadonlyArray<Enclosure>;
}

/** `false` says that it is not the owner after all, and has sent nothing. */
const SEND: Topic<Parcel, SendReport | false> = "channels.send";
const SEND_MS = 10 * 60_000;

/** A send waits 10 s for a take-over. */
const LOOKS = 40;
const LOOK_MS = 250;

const MAX_FILES_MIB = 8;

const isLocal = (location: string): boolean => /^(file|media):/i.test(location) || !/^[a-z][\w+.-]+:/i.test(location);

const notEnclosed = (why: string): Problem => ({
  code: "channel_media_refused",
  message: `Another replica runs the account, and a file could not be passed to it: ${why}`,
  fix: `Send up to ${MAX_FILES_MIB} MiB of files from the workspace or the media store, or give an https URL.`,
});

/** Has an account's owner send for every replica. A message is handed to one owner at most, so it never goes twice. */
export const makeForwarding = Effect.fnUntraced(function* (
  parts: ChannelParts,
  accounts: AccountKeeper,
  media: OutboundMedia,
  sendHere: SendAll,
) {
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const replicas = yield* Replicas;
  const { stateDir, variables: env } = yield* Environment;
  const mediaFiles = (yield* MediaAccess).open({ stateDir, env, configFile: config.file, config: config.current });

  const { owns } = accounts;

  /** The owner's copy is in its media store, from which anything may be sent, so the roots are enforced here. */
  const enclose = Effect.fnUntraced(function* ({ payloads, sessionKey, mediaLocalRoots = [] }: SendRequest) {
    const { agentId } = yield* sessionFor(config.roster, { sessionKey });
    const roots = [...media.rootsOf(agentId), ...mediaLocalRoots];
    const files: Enclosure[] = [];
    let room = MAX_FILES_MIB * 1024 * 1024;
    for (const location of new Set(payloads.flatMap(mediaIn).filter(isLocal))) {
      const { read } = yield* mediaFiles;
      const { buffer, ...about } = yield* Effect.mapError(
        Effect.validateFirst(roots, (workspaceDir) => read(location, { by: "model", workspaceDir }, Math.max(room, 1))),
        ([first]) => notEnclosed(first?.message ?? location),
      );
      room -= buffer.byteLength;
      files.push({ ...about, location, base64: Encoding.encodeBase64(buffer) });
    }
    return files;
  });

  const unpack = Effect.fnUntraced(function* ({ request, files }: Parcel) {
    const paths = new Map<string, string>();
    for (const { location, base64, ...about } of files) {
      const buffer = Either.getOrThrow(Encoding.decodeBase64(base64));
      paths.set(location, (yield* (yield* mediaFiles).save({ ...about, buffer }, "outbound")).path);
    }
    const here = (location: string): string => paths.get(location) ?? location;
    return { ...request, payloads: request.payloads.map((one) => withMedia(one, mediaIn(one).map(here))) };
  });

  replicas.answer(SEND, (parcel) => {
    const report: SendReport = { results: [], cancelled: 0 };
    return Effect.gen(function* () {
      const request = yield* unpack(parcel);
      const handover = plugins.handover(accounts.ownershipOf(request.channel)?.channel.owner.id);
      if (handover) yield* handover;
      const ownership = accounts.ownershipOf(request.channel);
      if (!ownership || !owns(request)) return false;
      yield* sendHere(ownership.channel, request, report);
      return report;
    }).pipe(Effect.catchAll((why) => Effect.succeed({ ...report, error: problemOf(why) })));
  });

  /** Whether that replica took it. */
  const hand = Effect.fnUntraced(function* (to: string, given: Parcel["request"], report: SendReport) {
    const parcel = { request: { ...given, mediaLocalRoots: undefined }, files: yield* enclose(given) };
    if (!replicas.others().includes(to)) return false;
    const [answer] = yield* replicas.ask(SEND, parcel, { to, withinMs: SEND_MS });
    if (answer === undefined) return yield* Effect.fail(outcomeUnknown(given));
    if (!answer) return false;
    report.results.push(...answer.results);
    report.cancelled += answer.cancelled;
    return answer.error ? yield* Effect.fail(answer.error as Problem) : true;
  });

  const sendAll: SendAll = Effect.fnUntraced(function* (channel, request, report) {
    const account = channel.plugin.gateway?.startAccount
      ? yield* Effect.orElseSucceed(parts.account(channel, request.accountId ?? undefined), () => undefined)
      : undefined;
    if (!account) return yield* sendHere(channel, request, report);
    const name = { channel: channel.id, accountId: account.accountId };
    const here = Effect.suspend(() => sendHere(accounts.ownershipOf(channel.id)?.channel ?? channel, request, report));
    for (let look = 0; look < LOOKS && replicas.isUp(); look++) {
      if (owns(name)) return yield* here;
      const owner = yield* accounts.otherOwner(name);
      if (owner && (yield* hand(owner, { ...request, ...name }, report))) return;
      const ownership = accounts.ownershipOf(channel.id);
      if (ownership?.awaits(name.accountId)) yield* Effect.ignore(ownership.review());
      // Nobody runs it, nor is this host about to: it sends as a command with no gateway does.
      else if (!owner) return yield* here;
      if (!owns(name)) yield* Effect.sleep(LOOK_MS);
    }
    return yield* Effect.fail(ownerAway(name, 'Nothing was sent. See "chela channels status", and try again.'));
  });

  return sendAll;
});
