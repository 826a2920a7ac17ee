-- The server's configuration. Change any field with vim.lsp.config("codemoor", { ... }).
return {
  cmd = { "codemoor", "lsp" },
  -- No filetypes: a note can sit on any text file.
  root_markers = { { ".codemoor", ".git" } },
  workspace_required = true,
  init_options = { showsResults = true },
  commands = {
    ["codemoor.showImpact"] = function(command, context)
      require("codemoor").show_impact(command, context)
    end,
    ["codemoor.showNote"] = function(command, context)
      require("codemoor").show_text(command, context)
    end,
  },
  on_attach = function(client, buffer)
    require("codemoor").show_lenses(client, buffer)
  end,
}
