import type { RunEnding } from "../store/run-records.ts";
/** Why a run is not `done`, for its owner, in Slack and on the command line. */
export function runEndingText(ending: RunEnding): string {
  switch (ending.why) {
    case "gate":
      return `The check “${ending.step}” did not pass: ${ending.text}`;
    case "rejected":
      return `<@${ending.by}> rejected “${ending.step}”.`;
    case "expired":
      return `“${ending.step}” was not approved in time, which counts as rejected.`;
    case "fault":
      return ending.step ? `At “${ending.step}”: ${ending.text}` : ending.text;
    case "cancelled":
      return "Nothing more will be sent.";
    case "turned-off":
      return "The recipe was turned off, and nothing more will be sent.";
    case "busy":
      return "Another run had not finished.";
    case "late":
      return "Recipebot was down or too busy at the time.";
    case "no-match":
      return "The event does not meet the recipe's condition, so nothing would start.";
    case "too-many":
      return "Too many events came within an hour.";
  }
}
