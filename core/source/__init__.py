"""Which files a repository has, their text and positions, git, and watching."""
