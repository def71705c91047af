"""Rebuild the shipped grain head from Koklu, Cinar and Taspinar's single kernels.

python -m scripts.build_grain_head FOLDER
"""

import sys

import handlens
from handlens.grain.varieties import SHIPPED_HEAD

if __name__ == "__main__":
    model = handlens.train(sys.argv[1], preset="grain", repeats=10)
    model.save(SHIPPED_HEAD)
    print(model.score)
