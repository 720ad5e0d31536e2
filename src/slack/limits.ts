/** Slack's limits, or a safe figure below one. Sizes count characters, after escaping. */
export const LIMITS = {
  header: 150,
  section: 3000,
  context: 1000,
  url: 2000,
  listIndent: 8,
  tableRows: 100,
  tableColumns: 20,
  messageBlocks: 50,
  /** Not documented. Slack has been seen to refuse blocks with 11,341 characters of text. */
  messageText: 10_000,
  postText: 40_000,
  updateText: 4000,
  optionText: 75,
  /** In a menu, or in each of its groups. */
  options: 100,
  buttonText: 75,
  confirmTitle: 100,
  confirmText: 300,
  confirmButton: 30,
  modalTitle: 24,
  inputLabel: 150,
  inputHint: 300,
  inputText: 3000,
  viewBlocks: 100,
  viewBytes: 250_000,
  /** A view may have 250 kB, and a character takes up to three bytes. */
  viewText: 60_000,
  /** A Socket Mode frame must be smaller than this. */
  frameBytes: 20_480,
} as const;
