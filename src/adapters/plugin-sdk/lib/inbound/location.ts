import type { OutboundLocation } from "../text/payloads/location.js";

export type LocationSource = "pin" | "place" | "live";

export interface NormalizedLocation extends OutboundLocation {
  isLive?: boolean;
  source?: LocationSource;
  caption?: string;
}

const sourceOf = ({ source, isLive, name, address }: NormalizedLocation): LocationSource =>
  source ?? (isLive ? "live" : name || address ? "place" : "pin");

const isLive = (location: NormalizedLocation): boolean => location.isLive ?? sourceOf(location) === "live";

/** Numbers alone. A place's name is the sender's text, and goes in the context's fields. */
export const formatLocationText = (location: NormalizedLocation): string => {
  const { latitude, longitude, accuracy = Number.NaN } = location;
  const mark = isLive(location) || location.source === "live" ? "🛰 Live location:" : "📍";
  const margin = Number.isFinite(accuracy) ? ` ±${Math.round(accuracy)}m` : "";
  return `${mark} ${latitude.toFixed(6)}, ${longitude.toFixed(6)}${margin}`;
};

export const toLocationContext = (location: NormalizedLocation): Record<string, unknown> => ({
  LocationLat: location.latitude,
  LocationLon: location.longitude,
  LocationAccuracy: location.accuracy,
  LocationName: location.name,
  LocationAddress: location.address,
  LocationSource: sourceOf(location),
  LocationIsLive: isLive(location),
  LocationCaption: location.caption,
});
