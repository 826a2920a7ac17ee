-- A person in Neovim. The test sends one line of Lua at a time, and reads one line of JSON back.
vim.opt.runtimepath:prepend(arg[1])
vim.cmd.runtime("plugin/codemoor.lua")
vim.cmd("filetype on")

local person = {}

local function client()
  return vim.lsp.get_clients({ name = "codemoor", bufnr = 0 })[1]
end

--- Gives what `read` gives, once that is `wanted` or the wait is over.
local function eventually(read, wanted)
  vim.wait(30000, function()
    return vim.deep_equal(read(), wanted)
  end, 10)
  return read()
end

function person.open(path)
  vim.cmd.edit(path)
  return vim.wait(30000, function()
    return client() ~= nil
  end, 10)
end

function person.hover(word, line)
  vim.api.nvim_win_set_cursor(0, { line, (vim.fn.getline(line):find(word, 1, true)) })
  local params = vim.lsp.util.make_position_params(0, client().offset_encoding)
  return client():request_sync("textDocument/hover", params, 30000).result.contents.value
end

--- The lenses as they are drawn.
function person.lenses(wanted)
  return eventually(function()
    vim.cmd.redraw()
    local titles = {}
    for _, found in ipairs(vim.lsp.codelens.get({ bufnr = 0 })) do
      table.insert(titles, found.lens.command.title)
    end
    return titles
  end, wanted)
end

function person.run_lens(line)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.codelens.run()
  vim.wait(30000, function()
    return #vim.fn.getqflist() > 0
  end, 10)
  vim.cmd.cclose()
  return vim.tbl_map(function(item)
    return ("%s:%d %s"):format(vim.fn.bufname(item.bufnr), item.lnum, item.text)
  end, vim.fn.getqflist())
end

function person.substitute(command)
  vim.go.undolevels = vim.go.undolevels -- starts a new step to undo
  vim.cmd("silent " .. command)
  return true
end

function person.warnings(wanted)
  eventually(function()
    return vim.tbl_map(function(diagnostic)
      return diagnostic.code
    end, vim.diagnostic.get(0))
  end, wanted)
  return vim.tbl_map(function(diagnostic)
    return diagnostic.user_data.lsp
  end, vim.diagnostic.get(0))
end

--- Runs `:Codemoor`, and gives the text of the window that it opens.
function person.command(line, arguments)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  local windows = #vim.api.nvim_list_wins()
  vim.cmd("Codemoor " .. arguments)
  vim.wait(30000, function()
    return #vim.api.nvim_list_wins() > windows
  end, 10)
  local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
  vim.cmd.close()
  return text
end

function person.quick_fix(line, title)
  local offered
  vim.ui.select = function(items, _, choose)
    offered = {}
    for _, item in ipairs(items) do
      table.insert(offered, item.action.title)
      if item.action.title == title then
        choose(item)
      end
    end
  end
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action()
  vim.wait(30000, function()
    return offered ~= nil
  end, 10)
  return offered
end

local requests = {}
local input = assert(vim.uv.new_pipe())
input:open(0)
input:read_start(function(_, line)
  table.insert(requests, line or false)
end)
while vim.wait(120000, function()
  return #requests > 0
end, 5) and requests[1] do
  local step = assert(loadstring("local person = ...; return person." .. table.remove(requests, 1)))
  io.stdout:write(vim.json.encode((step(person))), "\n")
  io.stdout:flush()
end
