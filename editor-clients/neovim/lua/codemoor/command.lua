-- `:Codemoor ACTION ...`
local M = {}

local function here()
  return vim.api.nvim_buf_get_name(0) .. ":" .. vim.fn.line(".")
end

local function sentence(words, from)
  return table.concat(words, " ", from or 1)
end

--- The note that a warning on this line is about.
local function flagged_note()
  for _, diagnostic in ipairs(vim.diagnostic.get(0, { lnum = vim.fn.line(".") - 1 })) do
    local note = vim.tbl_get(diagnostic, "user_data", "lsp", "data", "note")
    if diagnostic.source == "codemoor" and note then
      return note
    end
  end
end

local function on_note(command)
  return function(words)
    return command, #words > 0 and words or { flagged_note() or "" }
  end
end

--- Each turns the words after it into a command of the server and its arguments.
local actions = {
  remember = function(words)
    return "remember", { sentence(words), here() }
  end,
  ["remember-org"] = function(words)
    return "rememberForOrg", { sentence(words) }
  end,
  recall = function(words)
    return "recall", { sentence(words) }
  end,
  ["as-of"] = function(words)
    return "recall", { sentence(words, 2), words[1] }
  end,
  review = function()
    return "review", {}
  end,
  revise = function(words)
    return "reviseNote", { words[1] or "", sentence(words, 2) }
  end,
  move = function(words)
    return "moveNote", { words[1] or "", words[2] or here() }
  end,
  show = on_note("showNote"),
  history = on_note("noteHistory"),
  diff = on_note("diffNote"),
  confirm = on_note("confirmNote"),
  retire = on_note("retireNote"),
  restore = on_note("restoreNote"),
  supersede = on_note("supersedeNote"),
  keep = on_note("keepNotes"),
}

function M.complete(start)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, vim.tbl_keys(actions))
  table.sort(names)
  return names
end

function M.run(words)
  local action = actions[table.remove(words, 1)]
  local client = vim.lsp.get_clients({ name = "codemoor", bufnr = 0 })[1]
  if not action then
    return vim.notify(
      "Codemoor: use one of " .. table.concat(M.complete(""), ", "),
      vim.log.levels.ERROR
    )
  elseif not client then
    return vim.notify("Codemoor: this file is in no repository", vim.log.levels.ERROR)
  end
  local name, arguments = action(words)
  local command =
    { command = "codemoor." .. name, arguments = { vim.uri_from_bufnr(0), unpack(arguments) } }
  require("codemoor").show_text(
    command,
    { client_id = client.id, bufnr = vim.api.nvim_get_current_buf() }
  )
end

return M
